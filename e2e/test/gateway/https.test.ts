import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { eventually } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { startMesh } from '@nythronix/e2e/mesh';
import { runCommand } from '@nythronix/e2e/runCommand';
import { selfSignedCertificate } from '@nythronix/e2e/selfSignedCertificate';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { testProgram } from '@nythronix/e2e/testPrograms';
import { authorityFor } from '@nythronix/kit/client/pinnedAuthority';
import { ChannelServiceDefinition, SubscribeRequest } from '@nythronix/proto/chat';
import { EnrolmentServiceDefinition, SessionServiceDefinition, SignInRequest } from '@nythronix/proto/identity';
import { expect } from 'chai';

const PAGE = '<title>The cabinet</title>';

describe("the cabinet's port", () => {
  let mesh, team, port;

  async function send(url, { body, ...options } = {}) {
    const request = (url.startsWith('https') ? https : http).request(url, { agent: false, ...options });
    return (await once(request.end(body), 'response'))[0];
  }

  function call(origin, path, message, { headers, ...options } = {}) {
    const body = Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]);
    const all = { 'content-type': 'application/grpc-web+proto', ...headers };
    return send(`${origin}/api/${path}`, { method: 'POST', body, headers: all, ...options });
  }

  const signIn = (origin, options) =>
    call(
      origin,
      `${SessionServiceDefinition.fullName}/SignIn`,
      SignInRequest.encode(SignInRequest.fromPartial(team.owner)).finish(),
      options,
    );
  const enrol = () =>
    mesh.internal(EnrolmentServiceDefinition, team.owner.principal).createEnrolmentToken({ requestId: randomUUID() });
  const pageAs = (headers) => send(mesh.url, { headers });

  before(async () => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, 'index.html'), PAGE);
    mesh = await startMesh({ only: ['gateway', 'svc-chat'], envFor: { gateway: { NYX_WEB_DIR: folder } } });
    team = await mesh.newOrganization();
    port = mesh.layout.port;
  });

  it('shows no sign-in page to another machine by plain HTTP, and still answers its probes', async () => {
    const headers = { host: `ops.example.com:${port}` };
    const page = await pageAs(headers);

    expect([page.statusCode, (await signIn(mesh.url, { headers })).statusCode]).to.eql([403, 403]);
    expect(await text(page)).to.contain('NYX_TLS_CABINET');
    expect((await send(`${mesh.url}/healthz`, { headers })).statusCode).to.equal(200);
  });

  it('takes an http:// public URL beyond loopback only when the host asks for it', async () => {
    const { spec } = mesh.process('gateway');
    const NYX_PUBLIC_URL = `http://ops.example.com:${port}`;
    const refused = await runCommand(spec.command, spec.args, { env: { ...spec.env, NYX_PUBLIC_URL } });
    expect(refused.exitCode).to.equal(78);
    expect(refused.stdout + refused.stderr).to.contain('NYX_ALLOW_HTTP=true');

    await mesh.restart('gateway', { NYX_PUBLIC_URL, NYX_ALLOW_HTTP: 'true' });
    expect(await text(await pageAs({ host: `ops.example.com:${port}` }))).to.equal(PAGE);
  });

  it('serves a proxy that ends TLS, and nobody who goes around it', async () => {
    await mesh.restart('gateway', { NYX_PUBLIC_URL: 'https://ops.example.com', NYX_ALLOW_HTTP: '' });

    expect(await text(await pageAs({ host: 'ops.example.com' }))).to.equal(PAGE);
    expect(await text(await pageAs({ host: 'gateway:8080', 'x-forwarded-for': '192.0.2.7' }))).to.equal(PAGE);
    expect(await text(await pageAs({ host: `ops.example.com:${port}` }))).to.contain('Open https://ops.example.com.');
  });

  it('works behind deploy/Caddyfile in a real Caddy, with live updates', async () => {
    const [folder, httpPort, httpsPort] = [temporaryFolder(), await freePort(), await freePort()];
    // For this name Caddy uses a CA of its own, and asks no outside one.
    const site = `https://localhost:${httpsPort}`;
    await mesh.restart('gateway', { NYX_PUBLIC_URL: site });
    const onLoopback = `admin off\ndefault_bind 127.0.0.1\nhttp_port ${httpPort}\nlocal_certs`;
    const config = join(folder, 'Caddyfile');
    writeFileSync(config, readFileSync(join(CHECKOUT, 'deploy/Caddyfile'), 'utf8').replace('admin off', onLoopback));
    const caddy = await testProgram('caddy');
    const env = { ...caddy.env, HOME: folder, XDG_DATA_HOME: folder, SITE: site, GATEWAY: `127.0.0.1:${port}` };
    const args = ['run', '--config', config];
    await mesh.run({ name: 'caddy', command: caddy.path, args, env, readyLine: /serving initial configuration/ });
    const root = join(folder, 'caddy/pki/authorities/local/root.crt');
    await eventually(() => existsSync(root));
    const ca = readFileSync(root, 'utf8');

    await eventually(async () => expect(await text(await send(site, { ca }))).to.equal(PAGE));
    expect((await send(`http://localhost:${httpPort}/`)).headers.location).to.match(/^https:\/\/localhost/);
    const [cookie] = (await signIn(site, { ca })).headers['set-cookie'];
    const subscribe = SubscribeRequest.encode(SubscribeRequest.fromPartial({ allChannels: true })).finish();
    const headers = { cookie: cookie.split(';')[0] };
    const updates = await call(site, `${ChannelServiceDefinition.fullName}/Subscribe`, subscribe, { ca, headers });
    let received = '';
    await once(
      updates.on('data', (chunk) => (received += chunk)),
      'data',
    );
    const post = { requestId: randomUUID(), channel: 'general', text: 'Seen through Caddy' };
    await mesh.internal(ChannelServiceDefinition, team.owner.principal).sendMessage(post);
    await eventually(() => received.includes(post.text)).finally(() => updates.destroy());
    await mesh.process('caddy').stop();
  });

  it('serves HTTPS under the private CA, sends plain HTTP there, and still gives curl the installer', async () => {
    const site = `https://localhost:${port}`;
    await mesh.restart('gateway', { NYX_PUBLIC_URL: site, NYX_TLS_CABINET: 'true' });
    const ca = await text(await send(`${mesh.url}/ca.pem`));

    expect(await text(await send(site, { ca }))).to.equal(PAGE);
    expect((await signIn(site, { ca })).headers['set-cookie'][0]).to.match(/^__Host-.*; Secure/);
    expect((await send(`${mesh.url}/chat/?a=1`)).headers.location).to.equal(`${site}/chat/?a=1`);
    expect((await signIn(mesh.url)).statusCode).to.equal(403);

    const [script] = /http:\S+agent\.sh/.exec((await eventually(enrol)).installLine);
    expect(await text(await send(script))).to.contain(`URL=http://localhost:${port}\n`);
  });

  it("serves the host's own certificate, while agents keep the CA that they pinned", async () => {
    const { cert, certFile, keyFile } = await selfSignedCertificate('localhost');
    const files = { NYX_TLS_CABINET_CERT_FILE: certFile, NYX_TLS_CABINET_KEY_FILE: keyFile };
    await mesh.restart('gateway', { NYX_TLS_CABINET: '', ...files });
    const { token, installLine } = await eventually(enrol);

    expect(await text(await send(`https://localhost:${port}`, { ca: cert }))).to.equal(PAGE);
    expect(installLine).to.contain(`curl -fsSL https://localhost:${port}/`);
    expect(await authorityFor(mesh.server, token)).to.contain('BEGIN CERTIFICATE');
  });
});
