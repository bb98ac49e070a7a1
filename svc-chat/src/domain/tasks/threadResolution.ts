import type { Actor } from '@nythronix/proto/common';
import { countThreadAlerts } from '../../store/integrations/alerts.ts';
import { findOpenRecords, type RecordRow } from '../../store/records.ts';
import type { ThreadRow } from '../../store/threads/threads.ts';
import { findThreadTasks } from '../../store/threads/threadTasks.ts';
import type { LockedChannel } from '../log/lockedChannel.ts';

export function markResolved(channel: LockedChannel, thread: ThreadRow, by: Actor): void {
  thread.resolvedBy = by;
  thread.resolveTime = channel.transaction.clock.now();
}

export function markOpen(thread: ThreadRow): void {
  thread.resolvedBy = null;
  thread.resolveTime = null;
}

/** Its waiting cards and its running changes. */
export async function openRecordsOf(channel: LockedChannel, thread: ThreadRow): Promise<RecordRow[]> {
  const records = await findOpenRecords(channel.transaction, channel.organizationId, [channel.channelId]);
  return records.filter(({ threadId }) => threadId === thread.id);
}

/** Resolves a thread in its starter's name, if no person has attended to it and nothing in it is under way. */
export async function resolveIfIdle(channel: LockedChannel, thread: ThreadRow): Promise<void> {
  if (thread.resolveTime || thread.isAttended) return;
  if ((await findThreadTasks(channel.transaction, [thread.id])).length > 0) return;
  if ((await openRecordsOf(channel, thread)).length === 0) markResolved(channel, thread, thread.startedBy);
}

/** As `resolveIfIdle`, for a thread of alerts of which none fires any more. */
export async function resolveIfRecovered(channel: LockedChannel, thread: ThreadRow): Promise<void> {
  if (thread.startedBy.kind !== 'ACTOR_KIND_ALERT_HOOK') return;
  const counts = (await countThreadAlerts(channel.transaction, [thread.id])).get(thread.id);
  if (counts?.firingCount === 0) await resolveIfIdle(channel, thread);
}
