import type { Caller } from '@nythronix/kit/serve';
import type { SessionServiceImplementation, SignedIn } from '@nythronix/proto/identity';
import type { CallContext } from 'nice-grpc';
import type { Identity } from '../domain/identity.ts';
import type { Started } from '../domain/sessions.ts';
import type { BrowserCookie } from '../door/browserCookie.ts';
import { isBrowser, visitorOf } from './visitorOf.ts';

export function sessionHandlers(
  { sessions, loginCodes, organizations, invitations }: Identity,
  cookie: BrowserCookie,
  grpcAddress: string,
): SessionServiceImplementation<Caller> {
  /** A page's scripts never see the token. */
  function handOver(started: Started, context: CallContext): { signedIn: SignedIn } {
    if (!isBrowser(context)) return { signedIn: started };
    context.header.set('set-cookie', cookie.holding(started.token, started.expiresAt));
    return { signedIn: { ...started, token: '' } };
  }

  return {
    async getSignInOptions() {
      return { signUp: organizations.allowsSignUp };
    },
    async signIn(request, context) {
      return handOver(await sessions.signIn(request, visitorOf(context)), context);
    },
    async signUp(request, context) {
      return handOver(await organizations.signUp(request, visitorOf(context)), context);
    },
    previewInvitation: ({ code }) => invitations.preview(code),
    async acceptInvitation(request, context) {
      return handOver(await invitations.accept(request, visitorOf(context)), context);
    },
    async createLoginCode(_request, { principal }) {
      const code = await loginCodes.create(principal);
      return { code, command: `nyx login --server ${grpcAddress} --code ${code}` };
    },
    async redeemLoginCode({ code }, context) {
      return handOver(await loginCodes.redeem(code, visitorOf(context)), context);
    },
    getSelf: (_request, { principal }) => sessions.describe(principal),
    async signOut(_request, context) {
      await sessions.revoke(context.principal, context.principal.credentialId ?? '');
      if (isBrowser(context)) context.header.set('set-cookie', cookie.cleared());
      return {};
    },
    async switchOrganization({ organizationId }, context) {
      return handOver(await sessions.switchTo(context.principal, organizationId, visitorOf(context)), context);
    },
    async createOrganization(request, { principal }) {
      return { organization: await organizations.create(principal, request) };
    },
    async changePassword(request, context) {
      await sessions.changePassword(context.principal, request, visitorOf(context));
      return {};
    },
    async listSessions(request, { principal }) {
      const { items, nextPageToken } = await sessions.list(principal, request);
      return {
        sessions: items.map(({ id, details, createdAt, expiresAt }) => ({
          id,
          client: details.client,
          createTime: createdAt,
          expireTime: expiresAt,
          current: id === principal.credentialId,
        })),
        nextPageToken,
      };
    },
    async revokeSession({ sessionId }, { principal }) {
      await sessions.revoke(principal, sessionId);
      return {};
    },
  };
}
