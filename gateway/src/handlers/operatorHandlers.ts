import type { Caller } from '@nythronix/kit/service/serve';
import type { Invitation, OperatorServiceImplementation } from '@nythronix/proto/identity';
import type { Identity } from '../domain/identity.ts';
import type { Credential } from '../store/credentials.ts';
import { linkTo } from './linkTo.ts';

export function operatorHandlers(
  { operators, invitations, resets, organizations }: Identity,
  publicUrl: string,
): OperatorServiceImplementation<Caller> {
  return {
    async listOperators(request, { principal }) {
      const { items, nextPageToken } = await operators.list(principal.organizationId, request);
      return { operators: items, nextPageToken };
    },
    async inviteOperator(request, { principal }) {
      const { credential, token } = await invitations.invite(principal, request);
      return { ...linkTo(publicUrl, token), invitation: invitationOf(credential) };
    },
    async listInvitations(request, { principal }) {
      const { items, nextPageToken } = await invitations.list(principal.organizationId, request);
      return { invitations: items.map(invitationOf), nextPageToken };
    },
    async revokeInvitation({ invitationId }, { principal }) {
      await invitations.revoke(principal, invitationId);
      return {};
    },
    async updateOperator(request, { principal }) {
      return { operator: await operators.update(principal, request) };
    },
    async resetPassword({ operator }, { principal }) {
      return linkTo(publicUrl, await resets.createByAdmin(principal, operator));
    },
    async updateOrganization(request, { principal }) {
      return { organization: await organizations.update(principal, request) };
    },
  };
}

function invitationOf({ id, subjectId, details, expiresAt }: Credential<'invitation'>): Invitation {
  return { id, email: subjectId, ...details, expireTime: expiresAt };
}
