import { newId } from '@nythronix/kit/client/ids';
import { notice } from '@nythronix/kit/common/notice';
import type { Actor } from '@nythronix/proto/common';
import { type Obstacle, type Member, updateMember } from '../../store/members.ts';
import { insertInput } from '../../store/taskInputs.ts';
import { findFirstQueued, insertTask, lockTask, type TaskRow, updateTask } from '../../store/tasks.ts';
import type { LockedChannel } from '../log/lockedChannel.ts';
import { topics } from '../topics.ts';
import { startThreadTasks } from './threadQueue.ts';

export interface Assignment extends Pick<TaskRow, 'askedBy' | 'originId' | 'firstSequence' | 'threadId'> {
  id?: string;
}

export function obstacleOf({ paused, worker }: Member): Obstacle | undefined {
  if (paused) return 'paused';
  if (worker.desiredState !== 'DESIRED_STATE_RUNNING') return 'stopped';
  return worker.online ? undefined : 'offline';
}

export function distinctActors(actors: (Actor | undefined)[]): Actor[] {
  return [...new Map(actors.filter((actor) => actor !== undefined).map((actor) => [actor.id, actor])).values()];
}

/** Makes a task. It starts at once if it can; if something is in the way, the channel is told what. */
export async function queueTask(channel: LockedChannel, member: Member, assignment: Assignment): Promise<string> {
  const task: TaskRow = {
    ...assignment,
    id: assignment.id ?? newId(),
    organizationId: channel.organizationId,
    channelId: channel.channelId,
    workerId: member.workerId,
    workerName: member.worker.name,
    state: 'TASK_STATE_QUEUED',
    createTime: channel.transaction.clock.now(),
    stepCount: 0,
    promptTokens: 0,
    completionTokens: 0,
    cachedTokens: 0,
  };
  await insertTask(channel.transaction, task);
  await insertInput(channel.transaction, task.id, task.firstSequence);
  if (task.threadId) {
    // What it waits for shows in the thread's state.
    (await channel.threads.get(task.threadId)).workerId ||= member.workerId;
    await startThreadTasks(channel, member);
    return task.id;
  }

  const obstacle = obstacleOf(member);
  if (obstacle && obstacle !== member.toldObstacle) {
    await updateMember(channel.transaction, member, { toldObstacle: obstacle });
    await channel.append(notice(`notice.task.waiting_${obstacle}`, { worker: member.worker.name }));
  }
  await startNextTask(channel, member);
  return task.id;
}

/** Gives an idle worker the oldest task that waits for it in the main line, unless something is in the way. */
export async function startNextTask(channel: LockedChannel, member: Member): Promise<void> {
  if (member.runningTaskId || obstacleOf(member)) return;
  const next = await findFirstQueued(channel.transaction, member);
  if (!next) return;
  await updateTask(channel.transaction, next.id, { state: 'TASK_STATE_RUNNING' });
  await updateMember(channel.transaction, member, { runningTaskId: next.id, toldObstacle: '' });
  channel.revise();
  channel.transaction.wake(topics.worker(member.workerId));
}

/** Adds a message to a task's inputs, and its author to those who asked. */
export async function steerTask(
  channel: LockedChannel,
  taskId: string,
  sequence: number,
  author: Actor,
): Promise<void> {
  const { transaction } = channel;
  const { id, askedBy, workerId } = await lockTask(transaction, taskId);
  await insertInput(transaction, id, sequence);
  if (askedBy.some((actor) => actor.id === author.id)) return;
  await updateTask(transaction, id, { askedBy: [...askedBy, author] });
  channel.transaction.wake(topics.worker(workerId));
}
