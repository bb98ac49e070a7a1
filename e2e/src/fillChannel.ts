import { randomUUID } from 'node:crypto';
import { Message } from '@nythronix/proto/chat';
import type { TestMesh } from './TestMesh.ts';
import type { TestOrganization } from './TestOrganization.ts';

const BATCH = 5000;
const COLUMNS = 'channel_id, sequence, organization_id, id, author_id, is_notable, size_bytes, message, search_terms';

/** Lengthens a channel with the messages `line <sequence>`, written straight to the database and not searchable. */
export async function fillChannel(
  mesh: TestMesh,
  organization: TestOrganization,
  channelId: string,
  length: number,
): Promise<void> {
  const author = organization.owner.principal;
  const time = new Date();
  function rowAt(sequence: number): unknown[] {
    const message = Message.create({ id: randomUUID(), channelId, sequence, time, author, text: `line ${sequence}` });
    const bytes = Buffer.from(Message.encode(message).finish());
    return [channelId, sequence, organization.id, message.id, author.id, true, bytes.length, bytes, ''];
  }

  const [channel] = await mesh.sql('SELECT last_sequence FROM chat_channels WHERE id = ?', [channelId]);
  for (let first = Number(channel?.last_sequence) + 1; first <= length; first += BATCH) {
    const rows = Array.from({ length: Math.min(BATCH, length - first + 1) }, (_, index) => rowAt(first + index));
    await mesh.sql(`INSERT INTO chat_messages (${COLUMNS}) VALUES ?`, [rows]);
  }
  await mesh.sql('UPDATE chat_channels SET last_sequence = ? WHERE id = ?', [length, channelId]);
}
