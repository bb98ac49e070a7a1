import type { GatewayConnection } from '@nythronix/kit/gatewayClient';
import { retryTransient } from '@nythronix/kit/retry';
import { ChannelServiceDefinition, WorkerServiceDefinition } from '@nythronix/proto/chat';
import { type HostAccess, withHostService } from '../mesh/withHostService.ts';

export const FIRST_WORKER = 'ops';
export const FIRST_CHANNEL = 'general';

export interface FirstOwner {
  organizationName: string;
  email: string;
}

export interface OwnerSession {
  organizationId: string;
  email: string;
  token: string;
  /** A one-time link, for as long as the owner has no password. */
  passwordUrl?: string;
}

// Each call here has a fixed request id, so that an interrupted first start can simply be repeated.

/** Makes the first organization unless it exists, and signs its owner in. */
export function signInAsOwner(access: HostAccess, owner: FirstOwner, signal: AbortSignal): Promise<OwnerSession> {
  const request = { requestId: 'first-organization', name: owner.organizationName, ownerEmail: owner.email };
  return withHostService(access, (host) =>
    retryTransient(async () => {
      const { signedIn, ownerHasPassword } = await host.provisionOrganization(request, { signal });
      if (!signedIn?.organization || !signedIn.operator) throw new Error('The gateway returned no session.');
      const { email } = signedIn.operator;
      const link = ownerHasPassword ? undefined : await host.createPasswordLink({ email }, { signal });
      return { organizationId: signedIn.organization.id, email, token: signedIn.token, passwordUrl: link?.url };
    }, signal),
  );
}

/** Makes the first channel with a running worker in it, and returns the worker's id. */
export function createFirstChannel(owner: GatewayConnection, signal: AbortSignal): Promise<string> {
  const channels = owner.client(ChannelServiceDefinition);
  const workers = owner.client(WorkerServiceDefinition);
  return retryTransient(async () => {
    await channels.createChannel({ requestId: 'first-channel', name: FIRST_CHANNEL }, { signal });
    const { worker } = await workers.createWorker({ requestId: 'first-worker', name: FIRST_WORKER }, { signal });
    await channels.addWorker({ channel: FIRST_CHANNEL, worker: FIRST_WORKER }, { signal });
    await workers.setDesiredState({ worker: FIRST_WORKER, desiredState: 'DESIRED_STATE_RUNNING' }, { signal });
    return worker?.id ?? FIRST_WORKER;
  }, signal);
}
