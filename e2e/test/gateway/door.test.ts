import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, type IncomingHttpHeaders } from 'node:http2';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { rejectionOf } from '@nythronix/e2e/rejectionOf';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { PRINCIPAL_HEADER, signPrincipal } from '@nythronix/kit/service/principal';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { SessionServiceDefinition, SignInRequest } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { Metadata } from 'nice-grpc';
import { codeOf } from './support/calls.ts';

const SESSIONS = '/nythronix.identity.v1.SessionService';

function frame(message: Uint8Array = Buffer.alloc(0), length = message.length): Buffer {
  const header = Buffer.alloc(5);
  header.writeUInt32BE(length, 1);
  return Buffer.concat([header, message]);
}

describe('the door', () => {
  let mesh: TestMesh;
  let team: TestOrganization;

  before(async () => {
    mesh = await sharedMesh({ web: true });
    team = await mesh.newOrganization();
  });

  describe('for gRPC', () => {
    /** Sends bytes that no client library would, and returns the dotted code. */
    async function sendRaw(path: string, body: Buffer): Promise<unknown> {
      const session = connect(`http://${mesh.server}`);
      const headers = {
        ':method': 'POST',
        ':path': path,
        'content-type': 'application/grpc',
        authorization: `Bearer ${team.owner.token}`,
      };
      const stream = session.request(headers).end(body).resume();
      const [answer] = (await once(stream, 'response')) as [IncomingHttpHeaders];
      session.destroy();
      return answer['nyx-code'];
    }

    it("drops a principal of the caller's own, however well it is signed", async () => {
      const metadata = Metadata({
        [PRINCIPAL_HEADER]: signPrincipal(team.owner.principal, mesh.layout.secrets.meshSecret),
      });
      expect(await codeOf(mesh.anonymous(SessionServiceDefinition).getSelf({}, { metadata }))).to.equal(
        'auth.required',
      );
      const viewer = await team.invite({ role: 'viewer' });
      expect((await viewer.client(SessionServiceDefinition).getSelf({}, { metadata })).operator?.id).to.equal(
        viewer.id,
      );
    });

    it('refuses a message that is too large by its first bytes, and far sooner from a stranger', async () => {
      expect(await sendRaw(`${SESSIONS}/GetSelf`, frame(undefined, 4 * 2 ** 20 + 1))).to.equal('request.too_large');
      const signingIn = mesh.anonymous(SessionServiceDefinition).signIn({ email: 'a'.repeat(20_000), password: 'x' });
      expect((await rejectionOf(signingIn)).message).to.contain('the limit is 16384');
    });

    it('names what is wrong with a broken request', async () => {
      const broken = [Buffer.alloc(0), frame(Buffer.from('ab'), 9), Buffer.concat([frame(), frame()])];
      for (const body of broken) expect(await sendRaw(`${SESSIONS}/GetSelf`, body)).to.equal('request.invalid');
      expect(await sendRaw(`${SESSIONS}/Missing`, frame())).to.equal('request.unknown_method');
      const blank = team.owner
        .client(ChannelServiceDefinition)
        .sendMessage({ requestId: randomUUID(), channel: 'general', text: ' ' });
      expect(await rejectionOf(blank)).to.include({ code: 'request.invalid', message: 'text is required.' });
    });
  });

  describe('for a browser', () => {
    async function post(method: string, headers: Record<string, string>, message?: Uint8Array) {
      const response = await fetch(`${mesh.url}/api${SESSIONS}/${method}`, {
        method: 'POST',
        headers: { 'content-type': 'application/grpc-web+proto', ...headers },
        body: frame(message),
      });
      return { status: response.status, cookies: response.headers.getSetCookie(), body: await response.text() };
    }

    async function signIn() {
      const request = SignInRequest.fromPartial({ email: team.owner.email, password: team.owner.password });
      const {
        cookies: [setCookie = ''],
        body,
      } = await post('SignIn', { origin: mesh.url }, SignInRequest.encode(request).finish());
      return { setCookie, cookie: setCookie.split(';')[0]!, body };
    }

    it('keeps the session in a cookie that no script reads, and clears it at sign-out', async () => {
      const { setCookie, cookie, body } = await signIn();
      expect(setCookie).to.contain('HttpOnly').and.contain('SameSite=Strict');
      expect(body).not.to.contain('nyxses_');
      expect((await post('GetSelf', { cookie })).body).to.contain(team.owner.email);
      expect((await post('SignOut', { cookie })).cookies[0]).to.contain('1970');
      expect((await post('GetSelf', { cookie })).body).to.contain('auth.invalid');
    });

    it('does nothing that another site asks, even with the cookie', async () => {
      const { cookie } = await signIn();
      const otherPort = { origin: 'http://127.0.0.1:1' };
      for (const headers of [
        otherPort,
        { origin: 'null' },
        { 'sec-fetch-site': 'same-site' },
        { 'sec-fetch-site': 'cross-site' },
      ]) {
        expect((await post('SignOut', { cookie, ...headers })).body).to.contain('auth.cross_site');
      }
      expect((await post('SignOut', { cookie, 'content-type': 'text/plain' })).status).to.equal(415);
      const preflight = await fetch(`${mesh.url}/api${SESSIONS}/SignOut`, { method: 'OPTIONS', headers: otherPort });
      expect(preflight.headers.has('access-control-allow-origin')).to.equal(false);
      expect((await post('GetSelf', { cookie })).body).to.contain(team.owner.email);
    });

    it('serves each page with a policy that allows only its own scripts, and no framing', async () => {
      for (const [path, status] of [
        ['/', 200],
        ['/sign-in', 200],
        ['/missing/', 404],
      ] as const) {
        const response = await fetch(mesh.url + path);
        const policy = response.headers.get('content-security-policy') ?? '';
        expect(response.status).to.equal(status);
        expect(policy).to.match(/script-src 'self'( 'sha256-[^']+')*;/);
        expect(policy).to.contain("default-src 'self'").and.contain("frame-ancestors 'none'");
        expect(response.headers.get('x-content-type-options')).to.equal('nosniff');
      }
    });

    it("serves no file from outside the cabinet's folder", async () => {
      for (const path of [
        '/..%2fpackage.json',
        '/%2e%2e/package.json',
        '/_next/..%2f..%2fpackage.json',
        '/%00.js',
        '/%.js',
      ]) {
        expect((await fetch(mesh.url + path)).status, path).to.be.within(400, 404);
      }
    });
  });
});
