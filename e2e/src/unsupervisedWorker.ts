import { type Environment, localServer, nodeSpec } from '@nythronix/deploy/mesh/processSpecs';
import { WorkerServiceDefinition } from '@nythronix/proto/chat';
import { WorkerCredentialServiceDefinition } from '@nythronix/proto/identity';
import { eventuallyOrLog } from './eventually.ts';
import type { RunningMesh } from './RunningMesh.ts';
import type { TestOperator } from './TestOperator.ts';

export interface WorkerControls {
  /** SIGKILL. */
  kill(): Promise<void>;
  /** SIGTERM. */
  terminate(): Promise<void>;
  /** Starts a new process with a new credential, and waits for its heartbeat. An earlier one is left as it is. */
  start(): Promise<void>;
  logs(): string;
}

/** Does the supervisor's part for one worker, so that a test decides when its process lives and dies. */
export function unsupervisedWorker(
  mesh: RunningMesh,
  organization: { id: string; owner: TestOperator },
  workerId: string,
  env: Environment,
): WorkerControls {
  const name = `worker-${workerId}`;
  const workers = organization.owner.client(WorkerServiceDefinition);
  const credentials = mesh.connect(mesh.layout.secrets.supervisorToken).client(WorkerCredentialServiceDefinition);
  return {
    kill: () => mesh.process(name).kill(),
    terminate: () => mesh.process(name).terminate(),
    logs: () => mesh.logs(name),
    async start() {
      const currentEpoch = (await workers.getWorker({ worker: workerId })).worker?.epoch;
      const request = { organizationId: organization.id, workerId, currentEpoch };
      const { credential } = await credentials.issueWorkerCredential(request);
      const since = new Date();
      const settings = { NYX_SERVER: localServer(mesh.layout), NYX_WORKER_TOKEN: credential, ...env };
      const running = await mesh.run(nodeSpec(mesh.layout, name, 'worker.mjs', settings));
      await eventuallyOrLog(running, async () => {
        const { worker } = await workers.getWorker({ worker: workerId });
        return Boolean(worker?.online && worker.heartbeatTime && worker.heartbeatTime >= since);
      });
    },
  };
}
