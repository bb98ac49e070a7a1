import type { Caller } from '@nythronix/kit/service/serve';
import type { IdentityProvider, SingleSignOn, SingleSignOnServiceImplementation } from '@nythronix/proto/identity';
import type { Identity } from '../domain/identity.ts';
import { redirectUrl, signOnUrl } from '../door/signOnRoute.ts';

export function singleSignOnHandlers(
  { providers }: Identity,
  publicUrl: string,
): SingleSignOnServiceImplementation<Caller> {
  function singleSignOnOf(organizationId: string, provider: IdentityProvider | undefined): SingleSignOn {
    return { provider, redirectUrl: redirectUrl(publicUrl), signInUrl: signOnUrl(publicUrl, organizationId) };
  }

  return {
    async getSingleSignOn(_request, { principal: { organizationId } }) {
      return { singleSignOn: singleSignOnOf(organizationId, await providers.settingsOf(organizationId)) };
    },
    async setSingleSignOn(request, { principal }) {
      return { singleSignOn: singleSignOnOf(principal.organizationId, await providers.set(principal, request)) };
    },
    async removeSingleSignOn(_request, { principal }) {
      await providers.remove(principal);
      return {};
    },
  };
}
