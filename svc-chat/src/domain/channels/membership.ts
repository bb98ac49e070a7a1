import { exhausted, notFound } from '@nythronix/kit/common/errors';
import type { Principal } from '@nythronix/kit/service/principal';
import { memberEntity, type Seat } from '../../store/members.ts';
import { nameKeyOf } from '../../store/namedRows.ts';
import type { WorkerRow } from '../../store/workers.ts';
import { notice } from '../log/notices.ts';
import { stopAllTasks } from '../tasks/endTask.ts';
import { type LockedChannel, requireActive } from './lockedChannel.ts';

const MAX_WORKERS_IN_CHANNEL = 50;

export async function requireSeat(channel: LockedChannel, reference: string): Promise<Seat> {
  const key = nameKeyOf(reference);
  const seat = (await channel.seats()).find(({ worker }) => worker.id === key || worker.nameKey === key);
  if (!seat) throw notFound('worker.not_member', `There is no worker "${reference.trim()}" in ${channel.row.name}.`);
  return seat;
}

export async function addMember(channel: LockedChannel, caller: Principal, worker: WorkerRow): Promise<void> {
  requireActive(channel.row);
  if (await channel.seatOf(worker.id)) return;
  if ((await channel.seats()).length >= MAX_WORKERS_IN_CHANNEL) {
    throw exhausted('channel.full', `A channel holds up to ${MAX_WORKERS_IN_CHANNEL} workers. Remove one first.`);
  }
  const { sequence } = await channel.append(notice('worker.added', { by: caller.name, worker: worker.name }));
  await channel.manager.insert(memberEntity, {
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
  const seat = await channel.seatOf(worker.id);
  if (!seat) return;
  await stopAllTasks(channel, seat, caller);
  await channel.manager.delete(memberEntity, { channelId: seat.channelId, workerId: seat.workerId });
  channel.membersChanged();
  await channel.append(notice('worker.removed', { by: caller.name, worker: worker.name }));
  channel.audit(caller, { action: 'chat.worker.removed', subjectId: worker.id, details: { worker: worker.name } });
}
