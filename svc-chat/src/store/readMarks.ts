import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import { EntitySchema, In } from 'typeorm';
import type { ChannelHead } from './channels.ts';

const MAX_UNREAD = 100;
/** Unread messages are looked for only this far back, so that a long log costs no more. */
const LOOK_BACK_ENTRIES = 2000;

export const readMarkEntity = new EntitySchema<{ operatorId: string; channelId: string; sequence: number }>({
  name: 'chat_read_marks',
  columns: { operatorId: columns.key, channelId: columns.key, sequence: columns.bigint },
});

export async function advanceReadMark(
  { manager }: Session,
  { operatorId, channelId, sequence }: { operatorId: string; channelId: string; sequence: number },
): Promise<void> {
  await manager.query(
    `INSERT INTO chat_read_marks (operator_id, channel_id, sequence) VALUES (?, ?, ?)
     ON DUPLICATE KEY UPDATE sequence = GREATEST(sequence, ?)`,
    [operatorId, channelId, sequence, sequence],
  );
}

/** By channel id. A channel with nothing new is left out. */
export async function countUnread(
  { manager }: Session,
  operatorId: string,
  channels: ChannelHead[],
): Promise<Map<string, number>> {
  const marks = await manager.findBy(readMarkEntity, { operatorId, channelId: In(channels.map(({ id }) => id)) });
  const readThrough = new Map(marks.map((mark) => [mark.channelId, mark.sequence]));
  const grown = channels.filter(({ id, lastSequence }) => lastSequence > (readThrough.get(id) ?? 0));
  if (grown.length === 0) return new Map();

  const countOne = `SELECT ? AS id, COUNT(*) AS unread FROM (
    SELECT 1 FROM chat_messages WHERE channel_id = ? AND sequence > ? AND is_notable AND author_id <> ? LIMIT ${MAX_UNREAD}
  ) found`;
  const rows = await manager.query<{ id: string; unread: string }[]>(
    grown.map(() => countOne).join(' UNION ALL '),
    grown.flatMap(({ id, lastSequence }) => [
      id,
      id,
      Math.max(readThrough.get(id) ?? 0, lastSequence - LOOK_BACK_ENTRIES),
      operatorId,
    ]),
  );
  return new Map(rows.map(({ id, unread }) => [id, Number(unread)]));
}
