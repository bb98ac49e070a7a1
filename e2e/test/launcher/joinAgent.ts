import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { baseEnvironment } from '@nythronix/deploy/processes/baseEnvironment';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { eventuallyOrLog } from '@nythronix/e2e/eventually';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { testFleet } from '@nythronix/e2e/testStores';
import { MachineServiceDefinition } from '@nythronix/proto/exec';
import { EnrolmentServiceDefinition } from '@nythronix/proto/identity';

/** Enrols a real agent that the installation did not start itself, and waits until it is online. */
export async function joinAgent(owner, { name, server, install = CHECKOUT, env = {} }) {
  const { token } = await owner.client(EnrolmentServiceDefinition).createEnrolmentToken({ requestId: randomUUID() });
  const folder = temporaryFolder();
  const settings = { NYX_SERVER: server, NYX_AGENT_DIR: join(folder, 'agent'), NYX_AGENT_NAME: name };
  const fleet = testFleet(folder);
  atEndOfFile(() => fleet.stop());
  await fleet.start([
    {
      name,
      command: process.execPath,
      args: [join(install, 'dist/agent/nythronix-agent.cjs')],
      env: { ...baseEnvironment(), ...settings, NYX_ENROL_TOKEN: token, ...env },
    },
  ]);
  await eventuallyOrLog(fleet.get(name), async () => {
    const { machines } = await owner.client(MachineServiceDefinition).listMachines({});
    return machines.some((machine) => machine.name === name && machine.online);
  });
  return fleet.get(name);
}
