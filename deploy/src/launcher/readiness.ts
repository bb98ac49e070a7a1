import { setTimeout as delay } from 'node:timers/promises';
import { allPages } from '@nythronix/kit/common/allPages';
import type { GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import { retryTransient } from '@nythronix/kit/client/retry';
import { WorkerServiceDefinition } from '@nythronix/proto/chat';
import { type Machine, MachineServiceDefinition } from '@nythronix/proto/exec';

const POLL_MS = 100;

export async function listMachines(owner: GatewayConnection, signal: AbortSignal): Promise<Machine[]> {
  const machines = owner.client(MachineServiceDefinition);
  const list = (): Promise<{ machines: Machine[] }[]> =>
    allPages((page) => machines.listMachines({ ...page, includeRevoked: true }, { signal }));
  return (await retryTransient(list, signal)).flatMap((page) => page.machines);
}

// What a killed copy last recorded still looks fresh for a while, so both waits ask for news since this start.

export async function machineOnline(
  owner: GatewayConnection,
  isWanted: (machine: Machine) => boolean,
  since: Date,
  signal: AbortSignal,
): Promise<Machine> {
  for (;;) {
    const machines = await listMachines(owner, signal);
    const found = machines.find(
      (machine) => isWanted(machine) && machine.online && isAfter(machine.lastSeenTime, since),
    );
    if (found) return found;
    await delay(POLL_MS, undefined, { signal });
  }
}

/** Resolves once the worker has sent a heartbeat, or at once if operators have stopped it. */
export async function workerOnline(
  owner: GatewayConnection,
  workerId: string,
  since: Date,
  signal: AbortSignal,
): Promise<void> {
  const workers = owner.client(WorkerServiceDefinition);
  for (;;) {
    const { worker } = await retryTransient(() => workers.getWorker({ worker: workerId }, { signal }), signal);
    if (worker?.desiredState !== 'DESIRED_STATE_RUNNING') return;
    if (worker.online && isAfter(worker.heartbeatTime, since)) return;
    await delay(POLL_MS, undefined, { signal });
  }
}

function isAfter(time: Date | undefined, since: Date): boolean {
  return time !== undefined && time >= since;
}
