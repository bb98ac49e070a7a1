import { refused } from '@nythronix/kit/common/errors';
import { notice } from '@nythronix/kit/common/notice';
import { type Principal } from '@nythronix/kit/service/principal';
import type { Control } from '@nythronix/proto/chat';
import { type Member, updateMember } from '../../store/members.ts';
import { stopCurrentTasks, stopTypedCommands } from '../tasks/endTask.ts';
import { startNextTask } from '../tasks/taskQueue.ts';
import { startThreadTasks } from '../tasks/threadQueue.ts';
import { raiseEpoch } from '../workers/presence.ts';
import { workerCatalog } from '../workers/workerCatalog.ts';
import type { LockedChannel } from '../log/lockedChannel.ts';
import { requireMember } from './membership.ts';

/** Applies one of the header's controls to the named worker, or to all of them. */
export async function applyControl(
  channel: LockedChannel,
  caller: Principal,
  { control, worker }: { control: Control; worker: string },
): Promise<void> {
  const members = worker.trim() ? [await requireMember(channel, worker)] : await channel.members();
  if (control === 'CONTROL_RESTART') return restart(channel, caller, members);
  if (control === 'CONTROL_STOP' && !worker.trim()) stopTypedCommands(channel, caller);
  for (const member of members) {
    if (control === 'CONTROL_STOP') await stopCurrentTasks(channel, member, caller);
    else await setPaused(channel, caller, member, control === 'CONTROL_PAUSE');
    await startNextTask(channel, member);
    if (control === 'CONTROL_RESUME') await startThreadTasks(channel, member);
  }
}

async function setPaused(channel: LockedChannel, caller: Principal, member: Member, paused: boolean): Promise<void> {
  if (member.paused === paused) return;
  await updateMember(channel.transaction, member, { paused, toldObstacle: '' });
  await announce(channel, caller, member, paused ? 'worker.paused' : 'worker.resumed');
}

async function restart(channel: LockedChannel, caller: Principal, members: Member[]): Promise<void> {
  const running = members.filter(({ worker }) => worker.desiredState === 'DESIRED_STATE_RUNNING');
  if (running.length === 0 && members[0]) {
    throw refused('worker.stopped', { worker: members[0].worker.name });
  }
  for (const member of running) {
    const worker = await workerCatalog.lock(channel.transaction, channel.organizationId, member.workerId);
    await raiseEpoch(channel.transaction, worker, { epochClaimed: false });
    await announce(channel, caller, member, 'worker.restarted');
  }
}

async function announce(
  channel: LockedChannel,
  caller: Principal,
  { worker }: Member,
  code: 'worker.paused' | 'worker.resumed' | 'worker.restarted',
): Promise<void> {
  channel.revise();
  await channel.append(notice(`notice.${code}`, { by: caller.name, worker: worker.name }));
  channel.audit(caller, { action: `chat.${code}`, subjectId: worker.id, details: { worker: worker.name } });
}
