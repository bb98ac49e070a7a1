import { randomUUID } from 'node:crypto';
import { connectGateway, type GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import { retryTransient } from '@nythronix/kit/client/retry';
import type { Machine } from '@nythronix/proto/exec';
import { EnrolmentServiceDefinition } from '@nythronix/proto/identity';
import { writeJsonFile } from '../jsonFile.ts';
import { agentSpec, localServer, type MeshLayout, supervisorSpec } from '../mesh/processSpecs.ts';
import type { Fleet } from '../processes/Fleet.ts';
import type { Settings } from '../settings.ts';
import type { DataFolder } from './DataFolder.ts';
import { type Installation, saveInstallation } from './installation.ts';
import { FIRST_WORKER, type OwnerSession, provision } from './provision.ts';
import { listMachines, machineOnline, workerOnline } from './readiness.ts';
import { settingsFor } from './settingsFor.ts';

const LOCAL_MACHINE = 'local';
const ONLINE_TIMEOUT_MS = 90_000;

export interface Launch {
  folder: DataFolder;
  settings: Settings;
  layout: MeshLayout;
  fleet: Fleet;
  url: string;
  signal: AbortSignal;
}

export interface Clients {
  session: OwnerSession;
  /** Unset if operators have revoked it. */
  machine?: Machine;
}

/** Starts the supervisor and this machine's agent on a running control plane, and waits until they are at work. */
export async function startClients(launch: Launch): Promise<Clients> {
  const { folder, settings, layout, fleet, url, signal } = launch;
  const since = new Date();
  const access = { gatewayAddress: layout.addresses.gateway, meshSecret: layout.secrets.meshSecret };
  const { session, installation } = await provision(folder, settings, access, signal);
  writeJsonFile(folder.file('cli.json'), { server: localServer(layout), token: session.token, url });

  const owner = connectGateway({ server: localServer(layout) }, session.token);
  try {
    const { workerId } = installation;
    const startWorker = async (): Promise<void> => {
      await fleet.start([supervisorSpec(layout, settingsFor('supervisor', settings, process.env))], signal);
      const problem = `The worker ${FIRST_WORKER} is not online. See ${fleet.get('supervisor').logPath}`;
      await waitOrWarn(problem, signal, (limit) => workerOnline(owner, workerId, since, limit));
    };
    const [machine] = await Promise.all([startLocalAgent(launch, owner, installation, since), startWorker()]);
    return { session, machine };
  } finally {
    owner.close();
  }
}

async function startLocalAgent(
  { folder, settings, layout, fleet, signal }: Launch,
  owner: GatewayConnection,
  installation: Installation,
  since: Date,
): Promise<Machine | undefined> {
  const { machineId } = installation;
  const isLocal = ({ id, name }: Machine): boolean => (machineId ? id === machineId : name === LOCAL_MACHINE);
  if ((await listMachines(owner, signal)).find(isLocal)?.revoked) return undefined;

  const request = { requestId: randomUUID() };
  const enrolment = machineId
    ? undefined
    : await retryTransient(() => owner.client(EnrolmentServiceDefinition).createEnrolmentToken(request), signal);
  const agentSettings = {
    ...settingsFor('agent', settings, process.env),
    NYX_AGENT_DIR: folder.file('agent'),
    NYX_AGENT_NAME: LOCAL_MACHINE,
    NYX_ENROL_TOKEN: enrolment?.token,
  };
  await fleet.start([agentSpec(layout, 'agent', agentSettings)], signal);

  const problem = `The machine ${LOCAL_MACHINE} is not online. See ${fleet.get('agent').logPath}`;
  const machine = await waitOrWarn(problem, signal, (limit) => machineOnline(owner, isLocal, since, limit));
  if (machine && !machineId) saveInstallation(folder.path, { ...installation, machineId: machine.id });
  return machine;
}

/** One broken worker or agent must not keep the control plane from everyone else. */
async function waitOrWarn<Result>(
  problem: string,
  signal: AbortSignal,
  wait: (limit: AbortSignal) => Promise<Result>,
): Promise<Result | undefined> {
  const timeout = AbortSignal.timeout(ONLINE_TIMEOUT_MS);
  try {
    return await wait(AbortSignal.any([signal, timeout]));
  } catch (error) {
    if (!timeout.aborted) throw error;
    console.error(problem);
    return undefined;
  }
}
