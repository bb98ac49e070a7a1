import { actorOf, type Principal } from '@nythronix/kit/service/principal';
import { ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import type { TaskChange, TaskState } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import { ExecInternalServiceDefinition } from '@nythronix/proto/exec';
import { type Member, updateMember } from '../../store/members.ts';
import { deleteSteps } from '../../store/steps.ts';
import { countInputs } from '../../store/taskInputs.ts';
import { lockTask, stopQueuedTasks, type TaskRow, updateTask } from '../../store/tasks.ts';
import { type LockedChannel, PRODUCT } from '../log/lockedChannel.ts';
import { notice } from '../log/notices.ts';
import { topics } from '../topics.ts';
import { describeTask } from './describeTask.ts';
import { taskChanges } from './taskChanges.ts';

const MAX_CHANGES_IN_TEXT = 10;
/** A long command on a large fleet must not make an entry that no client can receive. */
const MAX_CHANGES_BYTES = 2 ** 20;

export function hasEnded({ state }: TaskRow): boolean {
  return state !== 'TASK_STATE_QUEUED' && state !== 'TASK_STATE_RUNNING';
}

/** Ends the member's running task. The author of the entry is whoever stopped it, or else the product. */
export async function endTask(
  channel: LockedChannel,
  member: Member,
  state: TaskState,
  author = PRODUCT,
): Promise<void> {
  const { transaction } = channel;
  const id = member.runningTaskId;
  const task = await lockTask(transaction, id);
  await updateTask(transaction, id, { state });
  // Steps exist so that a successor can carry on. The log keeps the traces.
  await deleteSteps(transaction, id);
  await updateMember(transaction, member, { runningTaskId: '' });
  await logTaskEnd(channel, { ...task, state }, author);
  withdrawCards(channel, { ...task, state });
  channel.noteActivity(member.workerId);
  channel.revise();
  channel.transaction.wake(topics.worker(member.workerId));
}

/** The messages that steered it end with it: after a Stop, they must not set the worker off again. */
export async function stopRunningTask(channel: LockedChannel, member: Member, caller: Principal): Promise<void> {
  const taskId = member.runningTaskId;
  if (!taskId) return;
  await endTask(channel, member, 'TASK_STATE_STOPPED', actorOf(caller));
  const steeringCount = (await countInputs(channel.transaction, taskId)) - 1;
  if (steeringCount > 0) {
    const values = { worker: member.worker.name, count: String(steeringCount) };
    await channel.append(notice('task.steering_dropped', values), { isNotable: true });
  }
  channel.transaction.send(ExecInternalServiceDefinition, 'cancelTask', channel.organizationId, { taskId });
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
    reason: task.state === 'TASK_STATE_STOPPED' ? 'Its task was stopped.' : 'Its task ended.',
  });
}

export async function logTaskEnd(channel: LockedChannel, task: TaskRow, author: Actor): Promise<void> {
  const changes = await taskChanges(channel, task.id);
  let bytes = 0;
  const listed = changes.filter(({ command }) => (bytes += Buffer.byteLength(command)) <= MAX_CHANGES_BYTES);
  const text = `${endingOf(task, author)} ${changesText(changes)}`;
  await channel.append({ author, text, taskId: task.id, task: describeTask(task, channel.row.name, listed) });
}

function endingOf({ state, workerName }: TaskRow, author: Actor): string {
  if (state === 'TASK_STATE_DONE') return `${workerName} finished its task.`;
  if (state === 'TASK_STATE_FAILED') return `${workerName} could not finish its task.`;
  return author === PRODUCT
    ? `The task of ${workerName} was stopped.`
    : `${author.name} stopped the task of ${workerName}.`;
}

function changesText(changes: TaskChange[]): string {
  if (changes.length === 0) return 'Changes that ran: none.';
  const lines = changes
    .slice(0, MAX_CHANGES_IN_TEXT)
    .map((change) => `${change.machineName}: ${change.command} (${resultOf(change)})`);
  if (changes.length > lines.length) lines.push(`and ${changes.length - lines.length} more`);
  return ['Changes that ran:', ...lines].join('\n');
}

function resultOf({ state, exitCode }: TaskChange): string {
  if (state === 'EXECUTION_STATE_FINISHED') return `exit code ${exitCode}`;
  return state === 'EXECUTION_STATE_RUNNING' ? 'still running' : 'outcome unknown';
}
