import type { Channel, MemberStatus } from '@nythronix/proto/chat';
import type { EntityManager } from 'typeorm';
import type { ChannelRow } from '../../store/channels.ts';
import { findSeats, type Seat } from '../../store/members.ts';
import { countUnread } from '../../store/readMarks.ts';
import { findOpenRecords } from '../../store/records.ts';

/** One organization's channels, in a fixed number of queries. Without a reader, unread counts are zero. */
export async function describeChannels(
  manager: EntityManager,
  rows: ChannelRow[],
  readerId?: string,
): Promise<Channel[]> {
  const organizationId = rows[0]?.organizationId;
  if (!organizationId) return [];
  const ids = rows.map(({ id }) => id);
  const [seats, openRecords, unread] = await Promise.all([
    findSeats(manager, organizationId, ids),
    findOpenRecords(manager, organizationId, ids),
    readerId ? countUnread(manager, readerId, rows) : undefined,
  ]);
  const changingTaskIds = new Set(openRecords.filter(({ kind }) => kind === 'change').map(({ taskId }) => taskId));

  return rows.map(({ id, name, archived, lastSequence }) => ({
    id,
    name,
    archived,
    lastSequence,
    unreadCount: unread?.get(id) ?? 0,
    waitingCardCount: openRecords.filter(({ channelId, kind }) => channelId === id && kind === 'card').length,
    workers: seats
      .filter(({ channelId }) => channelId === id)
      .map((seat) => ({
        workerId: seat.workerId,
        name: seat.worker.name,
        status: statusOf(seat),
        paused: seat.paused,
        runningChange: seat.runningTaskId !== '' && changingTaskIds.has(seat.runningTaskId),
      })),
  }));
}

/** A paused worker shows as working until it has finished its task. */
function statusOf(seat: Seat): MemberStatus {
  if (!seat.worker.online) return 'MEMBER_STATUS_OFFLINE';
  if (seat.runningTaskId) return 'MEMBER_STATUS_WORKING';
  return seat.paused ? 'MEMBER_STATUS_PAUSED' : 'MEMBER_STATUS_ONLINE';
}
