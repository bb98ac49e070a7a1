import type { Caller } from '@nythronix/kit/service/serve';
import type { HostServiceImplementation } from '@nythronix/proto/identity';
import type { Identity } from '../domain/identity.ts';
import { linkTo } from './linkTo.ts';

export function hostHandlers(
  { organizations, resets }: Identity,
  publicUrl: string,
): HostServiceImplementation<Caller> {
  return {
    provisionOrganization: (request) => organizations.provision(request),
    async createPasswordLink({ email }, { principal }) {
      return linkTo(publicUrl, await resets.createByHost(principal, email));
    },
  };
}
