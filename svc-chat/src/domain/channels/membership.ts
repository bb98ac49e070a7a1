import { exhausted, notFound } from '@nythronix/kit/common/errors';
import { notice } from '@nythronix/kit/common/notice';
import type { Principal } from '@nythronix/kit/service/principal';
import { deleteMember, insertMember, type Member } from '../../store/members.ts';
import { nameKeyOf } from '../../store/namedRows.ts';
import type { WorkerRow } from '../../store/workers.ts';
import { stopAllTasks } from '../tasks/endTask.ts';
import { type LockedChannel, requireActive } from '../log/lockedChannel.ts';
import { requireNotArchived } from '../workers/workerCatalog.ts';

const MAX_WORKERS_IN_CHANNEL = 50;

export async function requireMember(channel: LockedChannel, reference: string): Promise<Member> {
  const key = nameKeyOf(reference);
  const member = (await channel.members()).find(({ worker }) => worker.id === key || worker.nameKey === key);
  if (!member) throw notFound('worker.not_member', { worker: reference.trim(), channel: channel.row.name });
  return member;
}

export async function addMember(channel: LockedChannel, caller: Principal, worker: WorkerRow): Promise<void> {
  requireActive(channel.row);
  requireNotArchived(worker);
  if (await channel.memberOf(worker.id)) return;
  if ((await channel.members()).length >= MAX_WORKERS_IN_CHANNEL) {
    throw exhausted('channel.full', { limit: MAX_WORKERS_IN_CHANNEL });
  }
  const { sequence } = await channel.append(notice('notice.worker.added', { by: caller.name, worker: worker.name }));
  await insertMember(channel.transaction, {
    channelId: channel.channelId,
    workerId: worker.id,
    organizationId: channel.organizationId,
    joinedSequence: sequence,
    paused: false,
    runningTaskId: '',
    toldObstacle: '',
  });
  channel.membersChanged();
  channel.audit(caller, { action: 'chat.worker.added', subjectId: worker.id, details: { worker: worker.name } });
}

export async function removeMember(channel: LockedChannel, caller: Principal, worker: WorkerRow): Promise<void> {
  const member = await channel.memberOf(worker.id);
  if (!member) return;
  await stopAllTasks(channel, member, caller);
  await deleteMember(channel.transaction, member);
  channel.membersChanged();
  await channel.append(notice('notice.worker.removed', { by: caller.name, worker: worker.name }));
  channel.audit(caller, { action: 'chat.worker.removed', subjectId: worker.id, details: { worker: worker.name } });
}
