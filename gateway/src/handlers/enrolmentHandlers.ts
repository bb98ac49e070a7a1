import type { Caller } from '@nythronix/kit/service/serve';
import type { EnrolmentServiceImplementation, EnrolmentToken } from '@nythronix/proto/identity';
import type { Identity } from '../domain/identity.ts';
import type { Installer } from '../install/installer.ts';
import type { Credential } from '../store/credentials.ts';

export function enrolmentHandlers(
  { enrolments }: Identity,
  installer: Installer,
): EnrolmentServiceImplementation<Caller> {
  return {
    async createEnrolmentToken(request, { principal }) {
      const { credential, token } = await enrolments.createToken(principal, request);
      return { enrolmentToken: enrolmentTokenOf(credential), token, installLine: await installer.lineFor(token) };
    },
    async listEnrolmentTokens(request, { principal }) {
      const { items, nextPageToken } = await enrolments.listTokens(principal.organizationId, request);
      return { enrolmentTokens: items.map(enrolmentTokenOf), nextPageToken };
    },
    async revokeEnrolmentToken({ enrolmentTokenId }, { principal }) {
      await enrolments.revokeToken(principal, enrolmentTokenId);
      return {};
    },
    enrol: (request) => enrolments.enrol(request),
    async revokeMachine({ machineId }, { principal }) {
      await enrolments.revokeMachine(principal, machineId);
      return {};
    },
  };
}

function enrolmentTokenOf({ id, details, expiresAt }: Credential<'enrolment'>): EnrolmentToken {
  return { id, ...details, expireTime: expiresAt };
}
