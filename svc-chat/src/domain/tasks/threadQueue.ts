// A worker's tasks in threads run side by side, up to a limit that holds across its channels.
import type { Session } from '@nythronix/kit/service/store/session';
import type { Member } from '../../store/members.ts';
import { updateTask } from '../../store/tasks.ts';
import { findLineUp, type LinedUpTask } from '../../store/threads/threadTasks.ts';
import type { LockedChannel } from '../log/lockedChannel.ts';
import { topics } from '../topics.ts';
import { workerCatalog } from '../workers/workerCatalog.ts';

export const THREADS_PER_WORKER = 8;
/** Further places that only a critical alert takes, so that lesser threads never keep it out. */
export const CRITICAL_RESERVE = 4;
/** So many tasks may wait for approval without taking a place. Each holds streams open, and a storm must stay bounded. */
const MAX_WAITING = 32;
const LOOK_AHEAD = 500;

/** The queued tasks that may start now. A thread runs one task of a worker at a time. */
export async function findStartable(session: Session, workerId: string): Promise<LinedUpTask[]> {
  const busyThreadIds = new Set<string>();
  const lineUp = await findLineUp(session, workerId, LOOK_AHEAD);
  const waiting = Math.min(MAX_WAITING, lineUp.filter(({ hasWaitingCard }) => Number(hasWaitingCard)).length);
  return lineUp.filter(({ threadId, state, isCritical }) => {
    const isQueued = state === 'TASK_STATE_QUEUED';
    const places = THREADS_PER_WORKER + waiting + (isCritical ? CRITICAL_RESERVE : 0);
    if (isQueued && (busyThreadIds.has(threadId) || busyThreadIds.size >= places)) return false;
    busyThreadIds.add(threadId);
    return isQueued;
  });
}

/** Starts those of this channel. The worker's lease, once woken, does the same in its other channels. */
export async function startThreadTasks(channel: LockedChannel, member: Member): Promise<void> {
  const { transaction } = channel;
  // Two channels must not both give away the last place.
  const worker = await workerCatalog.lock(transaction, channel.organizationId, member.workerId);
  if (!worker.online || worker.desiredState !== 'DESIRED_STATE_RUNNING') return;
  await channel.threads.save();
  for (const { id, channelId } of await findStartable(transaction, worker.id)) {
    transaction.wake(topics.worker(worker.id));
    if (channelId !== channel.channelId) continue;
    await updateTask(transaction, id, { state: 'TASK_STATE_RUNNING' });
    transaction.changed(channel.organizationId, 'threads');
    channel.revise();
  }
}
