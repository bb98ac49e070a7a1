import { notice } from '@nythronix/kit/common/notice';
import { phrase, reasonFields } from '@nythronix/kit/common/phrase';
import { actorOf, type Principal } from '@nythronix/kit/service/principal';
import { ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import type { TaskState } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import { ExecInternalServiceDefinition } from '@nythronix/proto/exec';
import { type Member, updateMember } from '../../store/members.ts';
import { deleteSteps } from '../../store/steps.ts';
import { countInputs } from '../../store/taskInputs.ts';
import { lockTask, stopQueuedTasks, type TaskRow, updateTask } from '../../store/tasks.ts';
import type { LockedChannel } from '../log/lockedChannel.ts';
import { topics } from '../topics.ts';
import { logTaskEnd } from './logTaskEnd.ts';

export function hasEnded({ state }: TaskRow): boolean {
  return state !== 'TASK_STATE_QUEUED' && state !== 'TASK_STATE_RUNNING';
}

/** Ends the member's running task. */
export async function endTask(
  channel: LockedChannel,
  member: Member,
  state: TaskState,
  stoppedBy?: Actor,
): Promise<void> {
  const { transaction } = channel;
  const id = member.runningTaskId;
  const task = await lockTask(transaction, id);
  await updateTask(transaction, id, { state });
  // Steps exist so that a successor can carry on. The log keeps the traces.
  await deleteSteps(transaction, id);
  await updateMember(transaction, member, { runningTaskId: '' });
  await logTaskEnd(channel, { ...task, state }, stoppedBy);
  withdrawCards(channel, { ...task, state });
  channel.noteActivity(member.workerId);
  channel.revise();
  channel.transaction.wake(topics.worker(member.workerId));
}

/** The messages that steered it end with it: after a Stop, they must not set the worker off again. */
export async function stopRunningTask(channel: LockedChannel, member: Member, caller: Principal): Promise<void> {
  const taskId = member.runningTaskId;
  if (!taskId) return;
  const stoppedBy = actorOf(caller);
  await endTask(channel, member, 'TASK_STATE_STOPPED', stoppedBy);
  const steeringCount = (await countInputs(channel.transaction, taskId)) - 1;
  if (steeringCount > 0) {
    const values = { worker: member.worker.name, count: String(steeringCount) };
    await channel.append(notice('notice.task.steering_dropped', values), { isNotable: true });
  }
  channel.transaction.send(ExecInternalServiceDefinition, 'cancelTask', channel.organizationId, { taskId, stoppedBy });
  channel.audit(caller, { action: 'chat.task.stopped', subjectId: taskId, details: { worker: member.worker.name } });
}

/** Stops the running task, and drops those that wait. */
export async function stopAllTasks(channel: LockedChannel, member: Member, caller: Principal): Promise<void> {
  await stopQueuedTasks(channel.transaction, member);
  await stopRunningTask(channel, member, caller);
}

export function withdrawCards({ transaction }: LockedChannel, task: TaskRow): void {
  transaction.send(ApprovalInternalServiceDefinition, 'withdrawApprovals', task.organizationId, {
    taskId: task.id,
    ...reasonFields(phrase(task.state === 'TASK_STATE_STOPPED' ? 'withdrawn.task_stopped' : 'withdrawn.task_ended')),
  });
}
