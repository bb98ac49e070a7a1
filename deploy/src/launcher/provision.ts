import { rmSync } from 'node:fs';
import { connectGateway } from '@nythronix/kit/client/gatewayClient';
import { retryTransient } from '@nythronix/kit/client/retry';
import { ChannelServiceDefinition, WorkerServiceDefinition } from '@nythronix/proto/chat';
import { type HostAccess, withHostService } from '../mesh/withHostService.ts';
import type { Settings } from '../settings.ts';
import type { DataFolder } from './DataFolder.ts';
import { type Installation, readInstallation, saveInstallation } from './installation.ts';

export const FIRST_WORKER = 'ops';
const FIRST_CHANNEL = 'general';

export interface OwnerSession {
  organizationId: string;
  email: string;
  token: string;
  /** A one-time link, for as long as the owner has no password. */
  passwordUrl?: string;
}

/**
 * Makes the first organization, channel and worker, and signs the owner in. They are made once, so later starts respect
 * what operators have renamed or stopped. Each call has a fixed request id, so an interrupted run is simply repeated.
 */
export async function provision(
  folder: DataFolder,
  settings: Settings,
  access: HostAccess,
  signal: AbortSignal,
): Promise<{ session: OwnerSession; installation: Installation }> {
  const stored = readInstallation(folder.path);
  const owner = stored?.owner ?? { organizationName: settings.NYX_ORGANIZATION_NAME, email: settings.NYX_OWNER_EMAIL };
  const session = await signInAsOwner(access, owner, signal);
  if (stored?.organizationId === session.organizationId) return { session, installation: stored };

  rmSync(folder.file('agent'), { recursive: true, force: true }); // Its credential is for another database.
  const workerId = await createFirstChannel(`127.0.0.1:${settings.NYX_GRPC_PORT}`, session, signal);
  const installation = { owner, organizationId: session.organizationId, workerId };
  saveInstallation(folder.path, installation);
  return { session, installation };
}

function signInAsOwner(access: HostAccess, owner: Installation['owner'], signal: AbortSignal): Promise<OwnerSession> {
  const request = { requestId: 'first-organization', name: owner.organizationName, ownerEmail: owner.email };
  return withHostService(access, (host) =>
    retryTransient(async () => {
      const { signedIn, ownerHasPassword } = await host.provisionOrganization(request, { signal });
      if (!signedIn?.organization || !signedIn.operator) throw new Error('The gateway returned no session.');
      const { id, email } = signedIn.operator;
      const link = ownerHasPassword ? undefined : await host.createPasswordLink({ email: id }, { signal });
      return { organizationId: signedIn.organization.id, email, token: signedIn.token, passwordUrl: link?.url };
    }, signal),
  );
}

/** Returns the id of the running worker that it puts in the channel. */
function createFirstChannel(server: string, { token }: OwnerSession, signal: AbortSignal): Promise<string> {
  const owner = connectGateway({ server }, token);
  const channels = owner.client(ChannelServiceDefinition);
  const workers = owner.client(WorkerServiceDefinition);
  return retryTransient(async () => {
    await channels.createChannel({ requestId: 'first-channel', name: FIRST_CHANNEL }, { signal });
    const { worker } = await workers.createWorker({ requestId: 'first-worker', name: FIRST_WORKER }, { signal });
    await channels.addWorker({ channel: FIRST_CHANNEL, worker: FIRST_WORKER }, { signal });
    await workers.setDesiredState({ worker: FIRST_WORKER, desiredState: 'DESIRED_STATE_RUNNING' }, { signal });
    return worker?.id ?? FIRST_WORKER;
  }, signal).finally(() => owner.close());
}
