import { notice } from '@nythronix/kit/common/notice';
import { phrase, reasonFields } from '@nythronix/kit/common/phrase';
import { actorOf, type Principal } from '@nythronix/kit/service/principal';
import { ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import type { TaskState } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import { ExecInternalServiceDefinition } from '@nythronix/proto/exec';
import { type Member, updateMember } from '../../store/members.ts';
import { findBySequences } from '../../store/messages.ts';
import { deleteSteps } from '../../store/steps.ts';
import { findInputSequences } from '../../store/taskInputs.ts';
import { lockTask, stopQueuedTasks, type TaskRow, updateTask } from '../../store/tasks.ts';
import { findMemberThreadTasks } from '../../store/threads/threadTasks.ts';
import type { LockedChannel } from '../log/lockedChannel.ts';
import { topics } from '../topics.ts';
import { logTaskEnd } from './logTaskEnd.ts';

export function hasEnded({ state }: TaskRow): boolean {
  return state !== 'TASK_STATE_QUEUED' && state !== 'TASK_STATE_RUNNING';
}

export async function endTask(channel: LockedChannel, id: string, state: TaskState, stoppedBy?: Actor): Promise<void> {
  const { transaction } = channel;
  const task = await lockTask(transaction, id);
  await updateTask(transaction, id, { state });
  // Steps exist so that a successor can carry on. The log keeps the traces.
  await deleteSteps(transaction, id);
  const member = await channel.memberOf(task.workerId);
  if (member?.runningTaskId === id) await updateMember(transaction, member, { runningTaskId: '' });
  if (task.threadId) (await channel.threads.get(task.threadId)).outcome = state;
  await logTaskEnd(channel, { ...task, state }, stoppedBy);
  withdrawCards(channel, { ...task, state });
  channel.noteActivity(task.workerId);
  channel.revise();
  channel.transaction.wake(topics.worker(task.workerId));
}

/** The messages that steered it end with it: after a Stop, they must not set the worker off again. */
export async function stopTask(channel: LockedChannel, task: TaskRow, caller: Principal): Promise<void> {
  const { id: taskId, threadId } = task;
  const worker = (await channel.memberOf(task.workerId))?.worker.name ?? task.workerName;
  const stoppedBy = actorOf(caller);
  await endTask(channel, taskId, 'TASK_STATE_STOPPED', stoppedBy);
  const later = await findInputSequences(channel.transaction, taskId, task.firstSequence);
  const inputs = await findBySequences(channel.transaction, channel, later);
  const count = inputs.filter(({ author }) => author?.kind !== 'ACTOR_KIND_ALERT_HOOK').length;
  if (count > 0) {
    const dropped = notice('notice.task.steering_dropped', { worker, count: String(count) });
    await channel.append({ ...dropped, threadId }, { isNotable: true });
  }
  channel.transaction.send(ExecInternalServiceDefinition, 'cancelTask', channel.organizationId, { taskId, stoppedBy });
  channel.audit(caller, { action: 'chat.task.stopped', subjectId: taskId, details: { worker } });
}

/** Stops a worker's task in the main line, and all of its tasks in the channel's threads. */
export async function stopCurrentTasks(channel: LockedChannel, member: Member, caller: Principal): Promise<void> {
  const { transaction } = channel;
  if (member.runningTaskId) await stopTask(channel, await lockTask(transaction, member.runningTaskId), caller);
  for (const task of await findMemberThreadTasks(transaction, member)) await stopTask(channel, task, caller);
}

/** Also drops those that wait in the main line. */
export async function stopAllTasks(channel: LockedChannel, member: Member, caller: Principal): Promise<void> {
  await stopQueuedTasks(channel.transaction, member);
  await stopCurrentTasks(channel, member, caller);
}

export function withdrawCards({ transaction }: LockedChannel, task: TaskRow): void {
  transaction.send(ApprovalInternalServiceDefinition, 'withdrawApprovals', task.organizationId, {
    taskId: task.id,
    ...reasonFields(phrase(task.state === 'TASK_STATE_STOPPED' ? 'withdrawn.task_stopped' : 'withdrawn.task_ended')),
  });
}

/** What people run in the channel themselves, as with /run, belongs to no task. Each trace then says who stopped it. */
export function stopTypedCommands(
  { transaction, organizationId, channelId }: LockedChannel,
  caller: Principal,
  threadId = '',
): void {
  const request = { channelId, threadId, stoppedBy: actorOf(caller), stopTime: transaction.clock.now() };
  transaction.send(ExecInternalServiceDefinition, 'cancelTask', organizationId, request);
}
