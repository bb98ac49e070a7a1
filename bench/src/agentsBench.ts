import { randomUUID } from 'node:crypto';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventually } from '@nythronix/e2e/eventually';
import { startMesh } from '@nythronix/e2e/mesh';
import { allPages } from '@nythronix/kit/common/allPages';
import { retryTransient } from '@nythronix/kit/client/retry';
import { pause } from '@nythronix/kit/client/running';
import { MachineServiceDefinition } from '@nythronix/proto/exec';
import { EnrolmentServiceDefinition } from '@nythronix/proto/identity';
import pMap from 'p-map';
import { controlPlaneKib } from './controlPlaneMemory.ts';
import { SimulatedAgent } from './SimulatedAgent.ts';

/** Longer than either side's limit on silence, so a link that cannot be kept up shows. */
const HOLD_MS = 40_000;
const SETTLE_MS = 15_000;
const PATIENCE_MS = 300_000;

/** How many agents one gateway and one svc-exec hold, at what cost, and how soon they are back after a restart. */
export async function agentsBench({ count = 10_000 } = {}): Promise<Record<string, number>> {
  const mesh = await startMesh({ without: ['supervisor'] });
  const { owner } = await mesh.newOrganization();
  await pause(SETTLE_MS);
  const emptyKib = controlPlaneKib(mesh);

  const enrolment = owner.client(EnrolmentServiceDefinition);
  const { token } = await enrolment.createEnrolmentToken({ requestId: randomUUID(), uses: count });
  const agents: SimulatedAgent[] = [];
  atEndOfFile(() => agents.forEach((agent) => agent.stop()));
  const join = async (name: string): Promise<void> => {
    const request = { requestId: randomUUID(), token, name };
    const enrol = (): Promise<{ credential: string }> => mesh.anonymous(EnrolmentServiceDefinition).enrol(request);
    const { credential } = await retryTransient(enrol, AbortSignal.timeout(PATIENCE_MS));
    agents.push(new SimulatedAgent(mesh.server, { name, credential }));
  };
  await pMap(
    Array.from({ length: count }, (_, index) => `machine-${index}`),
    join,
    { concurrency: 8 },
  );

  const allWelcomed = (): Promise<unknown> =>
    eventually(() => agents.every((agent) => agent.isWelcomed), { timeoutMs: PATIENCE_MS });
  const onlineCount = async (): Promise<number> => {
    const pages = await allPages(owner.client(MachineServiceDefinition).listMachines);
    return pages.flatMap((page) => page.machines).filter((machine) => machine.online).length;
  };
  await allWelcomed();
  await pause(HOLD_MS);
  const heldKib = controlPlaneKib(mesh);
  const held = await onlineCount();

  const restartedAtMs = performance.now();
  await mesh.restart('gateway');
  await allWelcomed();
  await eventually(async () => (await onlineCount()) === count, { timeoutMs: PATIENCE_MS });
  return {
    agents_held: held,
    kib_per_agent: (heldKib - emptyKib) / count,
    reconnect_s: (performance.now() - restartedAtMs) / 1000,
  };
}
