import { refused } from '@nythronix/kit/common/errors';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Control } from '@nythronix/proto/chat';
import { type Seat, updateSeat } from '../../store/members.ts';
import { notice } from '../log/notices.ts';
import { stopRunningTask } from '../tasks/endTask.ts';
import { startNextTask } from '../tasks/taskQueue.ts';
import { raiseEpoch } from '../workers/presence.ts';
import { workerCatalog } from '../workers/workerCatalog.ts';
import type { LockedChannel } from './lockedChannel.ts';
import { requireSeat } from './membership.ts';

/** Applies one of the header's controls to the named worker, or to all of them. */
export async function applyControl(
  channel: LockedChannel,
  caller: Principal,
  { control, worker }: { control: Control; worker: string },
): Promise<void> {
  const seats = worker.trim() ? [await requireSeat(channel, worker)] : await channel.seats();
  if (control === 'CONTROL_RESTART') return restart(channel, caller, seats);
  for (const seat of seats) {
    if (control === 'CONTROL_STOP') await stopRunningTask(channel, seat, caller);
    else await setPaused(channel, caller, seat, control === 'CONTROL_PAUSE');
    await startNextTask(channel, seat);
  }
}

async function setPaused(channel: LockedChannel, caller: Principal, seat: Seat, paused: boolean): Promise<void> {
  if (seat.paused === paused) return;
  await updateSeat(channel.manager, seat, { paused, toldObstacle: '' });
  await announce(channel, caller, seat, paused ? 'worker.paused' : 'worker.resumed');
}

async function restart(channel: LockedChannel, caller: Principal, seats: Seat[]): Promise<void> {
  const running = seats.filter(({ worker }) => worker.desiredState === 'DESIRED_STATE_RUNNING');
  if (running.length === 0 && seats[0]) {
    throw refused('worker.stopped', `${seats[0].worker.name} is stopped. Start it under Workers.`);
  }
  for (const seat of running) {
    const worker = await workerCatalog.lock(channel.manager, channel.organizationId, seat.workerId);
    await raiseEpoch(channel.transaction, worker, { epochClaimed: false });
    await announce(channel, caller, seat, 'worker.restarted');
  }
}

async function announce(
  channel: LockedChannel,
  caller: Principal,
  { worker }: Seat,
  code: 'worker.paused' | 'worker.resumed' | 'worker.restarted',
): Promise<void> {
  channel.revise();
  await channel.append(notice(code, { by: caller.name, worker: worker.name }));
  channel.audit(caller, { action: `chat.${code}`, subjectId: worker.id, details: { worker: worker.name } });
}
