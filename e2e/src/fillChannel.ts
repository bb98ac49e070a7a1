import { newId } from '@nythronix/kit/client/ids';
import { Message } from '@nythronix/proto/chat';
import { insertRows } from './seedHistory.ts';
import type { TestMesh } from './TestMesh.ts';
import type { TestOrganization } from './TestOrganization.ts';

/** Lengthens a channel with the messages `line <sequence>`. */
export async function fillChannel(
  mesh: TestMesh,
  team: TestOrganization,
  channelId: string,
  length: number,
): Promise<void> {
  const [channel] = await mesh.sql('SELECT last_sequence FROM chat_channels WHERE id = ?', [channelId]);
  const start = Number(channel?.last_sequence);
  const [author, time] = [team.owner.principal, new Date()];
  await insertRows(mesh, 'chat_messages', length - start, (number) => {
    const [id, sequence] = [newId(), start + number];
    const bytes = Message.encode(
      Message.create({ id, channelId, sequence, time, author, text: `line ${sequence}` }),
    ).finish();
    const address = { organization_id: team.id, channel_id: channelId, sequence, id };
    return {
      ...address,
      author_id: author.id,
      is_notable: true,
      size_bytes: bytes.length,
      message: Buffer.from(bytes),
    };
  });
  await mesh.sql('UPDATE chat_channels SET last_sequence = ? WHERE id = ?', [length, channelId]);
}
