import { randomUUID } from 'node:crypto';
import { startMesh } from '@nythronix/e2e/mesh';
import { pause } from '@nythronix/kit/client/running';
import { ExecServiceDefinition } from '@nythronix/proto/exec';
import { controlPlaneKib } from './controlPlaneMemory.ts';

const IDLE_MS = 30_000;

/** What `npm start` leaves running: one worker and one machine, a little after a first command. */
export async function idleBench(): Promise<Record<string, number>> {
  const mesh = await startMesh({ env: { NYX_POLL_MS: '5000' } });
  const organization = await mesh.newOrganization();
  const [{ id }] = await Promise.all([organization.addMachine(), organization.addWorker()]);
  await organization.owner
    .client(ExecServiceDefinition)
    .exec({ requestId: randomUUID(), machine: id, command: 'df -h' });
  await pause(IDLE_MS);
  return { idle_mib: controlPlaneKib(mesh) / 1024 };
}
