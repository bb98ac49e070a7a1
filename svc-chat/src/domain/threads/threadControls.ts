import { refused } from '@nythronix/kit/common/errors';
import { notice } from '@nythronix/kit/common/notice';
import { phrase, reasonFields } from '@nythronix/kit/common/phrase';
import { actorOf, type Principal } from '@nythronix/kit/service/principal';
import { ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import type { ThreadControl } from '@nythronix/proto/chat';
import { releaseHeldAlerts } from '../../store/integrations/alerts.ts';
import type { ThreadRow } from '../../store/threads/threads.ts';
import { findThreadTasks } from '../../store/threads/threadTasks.ts';
import type { LockedChannel } from '../log/lockedChannel.ts';
import { stopTask, stopTypedCommands } from '../tasks/endTask.ts';
import { markOpen, markResolved, openRecordsOf } from '../tasks/threadResolution.ts';

export async function applyThreadControl(
  channel: LockedChannel,
  caller: Principal,
  thread: ThreadRow,
  control: ThreadControl,
): Promise<void> {
  async function announce(event: 'taken' | 'released' | 'resolved' | 'reopened'): Promise<void> {
    thread.isAttended = true;
    await channel.append({ ...notice(`notice.thread.${event}`, { by: caller.name }), threadId: thread.id });
    channel.audit(caller, { action: `chat.thread.${event}`, subjectId: thread.id });
  }

  if (control === 'THREAD_CONTROL_STOP') {
    await stopWork(channel, caller, thread);
    stopTypedCommands(channel, caller, thread.id);
  } else if (control === 'THREAD_CONTROL_TAKE' && thread.owner?.id !== caller.id) {
    thread.owner = actorOf(caller);
    await announce('taken');
  } else if (control === 'THREAD_CONTROL_RELEASE' && thread.owner) {
    thread.owner = null;
    await announce('released');
  } else if (control === 'THREAD_CONTROL_REOPEN' && thread.resolveTime) {
    markOpen(thread);
    await announce('reopened');
  } else if (control === 'THREAD_CONTROL_RESOLVE' && !thread.resolveTime) {
    if ((await openRecordsOf(channel, thread)).some(({ kind }) => kind === 'change'))
      throw refused('thread.change_running');
    await stopWork(channel, caller, thread);
    markResolved(channel, thread, actorOf(caller));
    await announce('resolved');
  }
}

async function stopWork(channel: LockedChannel, caller: Principal, thread: ThreadRow): Promise<void> {
  const { transaction, organizationId } = channel;
  for (const task of await findThreadTasks(transaction, [thread.id])) await stopTask(channel, task, caller);
  if (thread.isHeld) {
    await releaseHeldAlerts(transaction, { hookId: thread.starterId, threadId: thread.id });
    thread.isHeld = false;
  }
  // A task's cards are withdrawn with it.
  for (const { id, kind, taskId } of await openRecordsOf(channel, thread)) {
    if (kind !== 'card' || taskId) continue;
    transaction.send(ApprovalInternalServiceDefinition, 'withdrawApprovals', organizationId, {
      approvalId: id,
      ...reasonFields(phrase('withdrawn.thread_closed', { by: caller.name })),
    });
  }
}
