import type { Session } from '@nythronix/kit/service/store/session';
import type { TaskState } from '@nythronix/proto/chat';
import { In, Not } from 'typeorm';
import type { MemberRow } from '../members.ts';
import { taskEntity, type TaskRow } from '../tasks.ts';

const ACTIVE = In<TaskState>(['TASK_STATE_QUEUED', 'TASK_STATE_RUNNING']);

export interface LinedUpTask extends Pick<TaskRow, 'id' | 'channelId' | 'threadId' | 'state'> {
  isCritical: number;
  hasWaitingCard: number;
}

/** The running and queued tasks of some threads, the oldest first. */
export function findThreadTasks({ manager }: Session, threadIds: string[]): Promise<TaskRow[]> {
  return manager.find(taskEntity, { where: { threadId: In(threadIds), state: ACTIVE }, order: { id: 'ASC' } });
}

/** A worker's running and queued tasks in the threads of one channel. */
export function findMemberThreadTasks({ manager }: Session, { workerId, channelId }: MemberRow): Promise<TaskRow[]> {
  return manager.findBy(taskEntity, { workerId, channelId, state: ACTIVE, threadId: Not('') });
}

/** In every channel. */
export function findRunningThreadTasks({ manager }: Session, workerIds: string[]): Promise<TaskRow[]> {
  if (workerIds.length === 0) return Promise.resolve([]);
  return manager.findBy(taskEntity, { workerId: In(workerIds), state: 'TASK_STATE_RUNNING', threadId: Not('') });
}

/** A worker's thread tasks: the running, then those queued where it is not paused, with the critical first. */
export function findLineUp({ manager }: Session, workerId: string, limit: number): Promise<LinedUpTask[]> {
  return manager.query(
    `SELECT task.id, task.channel_id AS channelId, thread_id AS threadId, state, is_critical AS isCritical,
       EXISTS (
         SELECT 1 FROM chat_records record
         WHERE record.organization_id = task.organization_id AND record.task_id = task.id AND kind = 'card' AND is_open
       ) AS hasWaitingCard
     FROM chat_tasks task FORCE INDEX (by_queue)
     STRAIGHT_JOIN chat_threads thread ON thread.id = task.thread_id
     STRAIGHT_JOIN chat_members membership
       ON membership.channel_id = task.channel_id AND membership.worker_id = task.worker_id
     WHERE task.worker_id = ? AND state IN ('TASK_STATE_QUEUED', 'TASK_STATE_RUNNING')
       AND (state = 'TASK_STATE_RUNNING' OR NOT paused)
     ORDER BY state = 'TASK_STATE_QUEUED', is_critical DESC, task.id LIMIT ?`,
    [workerId, limit],
  );
}

/** How many tasks are queued in the threads that a hook started. */
export async function countQueuedOf({ manager }: Session, member: MemberRow, starterId: string): Promise<number> {
  const [row] = await manager.query<{ queued: string }[]>(
    `SELECT COUNT(*) AS queued FROM chat_tasks task FORCE INDEX (by_queue)
     STRAIGHT_JOIN chat_threads thread ON thread.id = task.thread_id
     WHERE task.worker_id = ? AND state = 'TASK_STATE_QUEUED' AND task.channel_id = ? AND starter_id = ?`,
    [member.workerId, member.channelId, starterId],
  );
  return Number(row?.queued);
}

/** How many of a schedule's threads have a task that runs or is queued. */
export async function countBusyThreads(
  { manager }: Session,
  organizationId: string,
  starterId: string,
): Promise<number> {
  const [row] = await manager.query<{ busy: string }[]>(
    `SELECT COUNT(DISTINCT thread.id) AS busy FROM chat_threads thread FORCE INDEX (by_resolution)
     STRAIGHT_JOIN chat_tasks task ON task.thread_id = thread.id
     WHERE thread.organization_id = ? AND resolve_time IS NULL AND starter_id = ?
       AND state IN ('TASK_STATE_QUEUED', 'TASK_STATE_RUNNING')`,
    [organizationId, starterId],
  );
  return Number(row?.busy);
}
