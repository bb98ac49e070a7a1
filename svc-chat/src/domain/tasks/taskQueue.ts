import { newId } from '@nythronix/kit/client/ids';
import type { Actor } from '@nythronix/proto/common';
import { type Obstacle, type Seat, updateSeat } from '../../store/members.ts';
import { findFirstQueued, taskEntity, taskInputEntity, type TaskRow } from '../../store/tasks.ts';
import type { LockedChannel } from '../channels/lockedChannel.ts';
import { notice } from '../log/notices.ts';
import { topics } from '../topics.ts';

export interface Assignment extends Pick<TaskRow, 'askedBy' | 'originId' | 'firstSequence'> {
  id?: string;
}

export function obstacleOf({ paused, worker }: Seat): Obstacle | undefined {
  if (paused) return 'paused';
  if (worker.desiredState !== 'DESIRED_STATE_RUNNING') return 'stopped';
  return worker.online ? undefined : 'offline';
}

export function distinctActors(actors: (Actor | undefined)[]): Actor[] {
  return [...new Map(actors.filter((actor) => actor !== undefined).map((actor) => [actor.id, actor])).values()];
}

/** Makes a task. It starts at once if it can; if something is in the way, the channel is told what. */
export async function queueTask(channel: LockedChannel, seat: Seat, assignment: Assignment): Promise<string> {
  const task: TaskRow = {
    ...assignment,
    id: assignment.id ?? newId(),
    organizationId: channel.organizationId,
    channelId: channel.channelId,
    workerId: seat.workerId,
    workerName: seat.worker.name,
    state: 'TASK_STATE_QUEUED',
    createTime: new Date(),
    stepCount: 0,
    promptTokens: 0,
    completionTokens: 0,
    cachedTokens: 0,
  };
  await channel.manager.insert(taskEntity, task);
  await channel.manager.insert(taskInputEntity, { taskId: task.id, sequence: task.firstSequence });

  const obstacle = obstacleOf(seat);
  if (obstacle && obstacle !== seat.toldObstacle) {
    await updateSeat(channel.manager, seat, { toldObstacle: obstacle });
    await channel.append(notice(`task.waiting_${obstacle}`, { worker: seat.worker.name }));
  }
  await startNextTask(channel, seat);
  return task.id;
}

/** Gives an idle worker the oldest task that waits for it here, unless something is in the way. */
export async function startNextTask(channel: LockedChannel, seat: Seat): Promise<void> {
  if (seat.runningTaskId || obstacleOf(seat)) return;
  const next = await findFirstQueued(channel.manager, seat);
  if (!next) return;
  await channel.manager.update(taskEntity, { id: next.id }, { state: 'TASK_STATE_RUNNING' });
  await updateSeat(channel.manager, seat, { runningTaskId: next.id, toldObstacle: '' });
  channel.revise();
  channel.transaction.wake(topics.worker(seat.workerId));
}

/** Adds a message to the running task's inputs, and its author to those who asked. */
export async function steerTask(channel: LockedChannel, seat: Seat, sequence: number, author: Actor): Promise<void> {
  const { manager } = channel;
  const { id, askedBy } = await manager.findOneByOrFail(taskEntity, { id: seat.runningTaskId });
  await manager.insert(taskInputEntity, { taskId: id, sequence });
  if (askedBy.some((actor) => actor.id === author.id)) return;
  await manager.update(taskEntity, { id }, { askedBy: [...askedBy, author] });
  channel.transaction.wake(topics.worker(seat.workerId));
}
