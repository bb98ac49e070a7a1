import { columns } from '@nythronix/kit/service/store/columns';
import type { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import { Table } from '@nythronix/kit/service/store/table';
import type { TaskState, TokenUse } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import { type EntityManager, EntitySchema } from 'typeorm';
import type { MemberRow } from './members.ts';
import { readSelected, type SizedMessage } from './messages.ts';

export interface TaskRow extends TokenUse {
  id: string;
  organizationId: string;
  channelId: string;
  workerId: string;
  workerName: string;
  state: TaskState;
  firstSequence: number;
  askedBy: Actor[];
  /** The message that the work began with. Hand-offs inherit it. */
  originId: string;
  createTime: Date;
  stepCount: number;
}

const { key, text, integer, time, json, bigint } = columns;

export const taskEntity = new EntitySchema<TaskRow>({
  name: 'chat_tasks',
  columns: {
    id: key,
    organizationId: text,
    channelId: text,
    workerId: text,
    workerName: text,
    state: text,
    firstSequence: bigint,
    askedBy: json,
    originId: text,
    createTime: time,
    stepCount: integer,
    promptTokens: bigint,
    completionTokens: bigint,
    cachedTokens: bigint,
  },
});

/** A message, by its sequence number, that made a task or steers it. */
export const taskInputEntity = new EntitySchema<{ taskId: string; sequence: number }>({
  name: 'chat_task_inputs',
  columns: { taskId: key, sequence: { ...bigint, primary: true } },
});

const tasks = new Table(taskEntity);

export async function findTask(
  manager: EntityManager,
  organizationId: string,
  id: string,
  lock?: typeof FOR_UPDATE,
): Promise<TaskRow | undefined> {
  const where = `organization_id = ? AND id = ?${lock ? ' FOR UPDATE' : ''}`;
  return (await tasks.select(manager, where, [organizationId, id]))[0];
}

export function queueOf({ organizationId, channelId, workerId }: MemberRow): Partial<TaskRow> {
  return { organizationId, channelId, workerId, state: 'TASK_STATE_QUEUED' };
}

export function findFirstQueued(manager: EntityManager, seat: MemberRow): Promise<TaskRow | null> {
  return manager
    .createQueryBuilder(taskEntity, 'task')
    .useIndex('by_queue')
    .where(queueOf(seat))
    .orderBy('task.firstSequence')
    .limit(1)
    .getOne();
}

/** Whether a person's own message waits, as opposed to an alert, a schedule or a hand-off. */
export async function isPersonWaiting(manager: EntityManager, { workerId, channelId }: MemberRow): Promise<boolean> {
  const rows = await manager.query<unknown[]>(
    `SELECT 1 FROM chat_tasks task FORCE INDEX (by_queue)
     STRAIGHT_JOIN chat_messages entry ON entry.channel_id = task.channel_id AND entry.sequence = task.first_sequence
     WHERE task.worker_id = ? AND task.state = 'TASK_STATE_QUEUED' AND task.channel_id = ? AND entry.id = task.origin_id
       AND JSON_UNQUOTE(JSON_EXTRACT(task.asked_by, '$[0].kind')) IN ('ACTOR_KIND_OPERATOR', 'ACTOR_KIND_API_KEY')
     LIMIT 1`,
    [workerId, channelId],
  );
  return rows.length > 0;
}

/** The channels in which a worker is idle and not paused, while a task waits for it. */
export async function findStartableChannelIds(manager: EntityManager, workerId: string): Promise<string[]> {
  const rows = await manager.query<{ channel_id: string }[]>(
    `SELECT channel_id FROM chat_members seat
     WHERE worker_id = ? AND NOT paused AND running_task_id = '' AND (
       SELECT 1 FROM chat_tasks
       WHERE worker_id = seat.worker_id AND state = 'TASK_STATE_QUEUED' AND channel_id = seat.channel_id LIMIT 1
     )`,
    [workerId],
  );
  return rows.map((row) => row.channel_id);
}

/** By way of the members, which keeps it off the tasks that have ended. */
export async function countQueued(manager: EntityManager): Promise<number> {
  const [row] = await manager.query<{ queued: string }[]>(
    `SELECT COUNT(*) AS queued FROM chat_members seat STRAIGHT_JOIN chat_tasks task FORCE INDEX (by_queue)
     ON task.worker_id = seat.worker_id AND task.state = 'TASK_STATE_QUEUED' AND task.channel_id = seat.channel_id`,
  );
  return Number(row?.queued);
}

export function readInputs(
  manager: EntityManager,
  task: TaskRow,
  { after, limit }: { after: number; limit: number },
): Promise<SizedMessage[]> {
  return readSelected(manager, {
    keysQuery: `SELECT entry.channel_id, entry.sequence, entry.size_bytes FROM chat_task_inputs input
      STRAIGHT_JOIN chat_messages entry ON entry.channel_id = ? AND entry.sequence = input.sequence
      WHERE input.task_id = ? AND input.sequence > ? ORDER BY input.sequence LIMIT ?`,
    order: 'sequence',
    values: [task.channelId, task.id, after, limit],
  });
}
