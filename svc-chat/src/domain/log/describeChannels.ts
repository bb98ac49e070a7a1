import type { Session } from '@nythronix/kit/service/store/session';
import type { Channel, MemberStatus } from '@nythronix/proto/chat';
import type { ChannelRow } from '../../store/channels.ts';
import { findMembers, type Member } from '../../store/members.ts';
import { countUnread } from '../../store/readMarks.ts';
import { findOpenRecords } from '../../store/records.ts';
import { findRunningThreadTasks } from '../../store/threads/threadTasks.ts';

/** One organization's channels, in a fixed number of queries. Without a reader, unread counts are zero. */
export async function describeChannels(session: Session, rows: ChannelRow[], readerId?: string): Promise<Channel[]> {
  const organizationId = rows[0]?.organizationId;
  if (!organizationId) return [];
  const ids = rows.map(({ id }) => id);
  const [members, openRecords, unread] = await Promise.all([
    findMembers(session, organizationId, ids),
    findOpenRecords(session, organizationId, ids),
    readerId ? countUnread(session, readerId, rows) : undefined,
  ]);
  const changingTaskIds = new Set(openRecords.filter(({ kind }) => kind === 'change').map(({ taskId }) => taskId));
  const askingTaskIds = new Set(openRecords.filter(({ kind }) => kind === 'card').map(({ taskId }) => taskId));
  const threadTasks = await findRunningThreadTasks(session, [...new Set(members.map(({ workerId }) => workerId))]);
  const runningIdsOf = (member: Member): string[] => [
    ...(member.runningTaskId ? [member.runningTaskId] : []),
    ...threadTasks
      .filter(({ channelId, workerId }) => channelId === member.channelId && workerId === member.workerId)
      .map(({ id }) => id),
  ];

  return rows.map(({ id, name, archived, lastSequence }) => ({
    id,
    name,
    archived,
    lastSequence,
    unreadCount: unread?.get(id) ?? 0,
    waitingCardCount: openRecords.filter(({ channelId, kind }) => channelId === id && kind === 'card').length,
    runningChange: openRecords.some(({ channelId, kind, taskId }) => channelId === id && kind === 'change' && !taskId),
    workers: members
      .filter(({ channelId }) => channelId === id)
      .map((member) => ({
        workerId: member.workerId,
        name: member.worker.name,
        status: statusOf(member, runningIdsOf(member).length > 0),
        paused: member.paused,
        runningChange: runningIdsOf(member).some((taskId) => changingTaskIds.has(taskId)),
        waitingApproval: runningIdsOf(member).some((taskId) => askingTaskIds.has(taskId)),
      })),
  }));
}

/** A paused worker shows as working until it has finished its tasks. */
function statusOf(member: Member, isWorking: boolean): MemberStatus {
  if (!member.worker.online) return 'MEMBER_STATUS_OFFLINE';
  if (isWorking) return 'MEMBER_STATUS_WORKING';
  return member.paused ? 'MEMBER_STATUS_PAUSED' : 'MEMBER_STATUS_ONLINE';
}
