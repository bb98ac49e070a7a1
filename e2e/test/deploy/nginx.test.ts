import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { eventually } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { startMesh } from '@nythronix/e2e/mesh';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { testProgram } from '@nythronix/e2e/testPrograms';
import { connectGateway } from '@nythronix/kit/client/gatewayClient';
import { ChannelServiceDefinition, SubscribeRequest } from '@nythronix/proto/chat';
import { ExecServiceDefinition } from '@nythronix/proto/exec';
import { EnrolmentServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { joinAgent } from '../launcher/joinAgent.ts';

const SELF_SIGNED = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost';

/** The example, with only its name, ports and certificate changed. */
async function startNginx(mesh, folder, { httpPort, httpsPort }) {
  const site = readFileSync(join(CHECKOUT, 'deploy/nginx.conf'), 'utf8')
    .replaceAll('/etc/letsencrypt/live/nythronix.example.com', folder)
    .replaceAll('nythronix.example.com', 'localhost')
    .replace('127.0.0.1:8080', `127.0.0.1:${mesh.layout.port}`)
    .replace('127.0.0.1:50051', mesh.server)
    .replace('listen 80', `listen 127.0.0.1:${httpPort}`)
    .replace('listen 443', `listen 127.0.0.1:${httpsPort}`);
  const temporaryPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; user ${userInfo().username}; pid nginx.pid; error_log stderr notice; events {}
     http { access_log off; ${temporaryPaths.join(' ')}\n${site} }`,
  );
  const { path, env } = await testProgram('nginx');
  const args = ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'];
  await mesh.run({ name: 'nginx', command: path, args, env, readyLine: /start worker process \d/ });
}

describe('deploy/nginx.conf, in a real nginx', () => {
  let mesh, organization, ports, server, ca, owner;

  async function overHttps(path, { body, ...options } = {}) {
    const [response] = await once(request(`https://${server}${path}`, { ca, ...options }).end(body), 'response');
    return response;
  }

  before(async function () {
    this.timeout(600_000);
    const folder = temporaryFolder();
    ports = { httpPort: await freePort(), httpsPort: await freePort() };
    server = `localhost:${ports.httpsPort}`;
    const files = '-addext subjectAltName=DNS:localhost -keyout privkey.pem -out fullchain.pem';
    await runToEnd('openssl', `${SELF_SIGNED} ${files}`.split(' '), { cwd: folder });
    ca = readFileSync(join(folder, 'fullchain.pem'), 'utf8');

    const env = { NYX_PUBLIC_URL: `https://${server}`, NYX_PUBLIC_GRPC_ADDRESS: server, NYX_TLS_AT_PROXY: 'true' };
    mesh = await startMesh({ web: true, without: ['supervisor', 'svc-memory'], env });
    await startNginx(mesh, folder, ports);
    organization = await mesh.newOrganization();
    owner = connectGateway({ server, ca }, organization.owner.token);
  });
  after(() => owner?.close());

  it('sends plain HTTP to HTTPS, and serves the cabinet there', async () => {
    const plain = await fetch(`http://127.0.0.1:${ports.httpPort}/chat?a=1`, { redirect: 'manual' });

    expect(plain.headers.get('location')).to.equal('https://localhost/chat?a=1');
    expect(await text(await overHttps('/'))).to.contain('/_next/static/');
  });

  it('passes each live update on to the cabinet as it happens', async () => {
    const message = SubscribeRequest.encode(SubscribeRequest.fromPartial({ allChannels: true })).finish();
    const response = await overHttps(`/api/${ChannelServiceDefinition.fullName}/Subscribe`, {
      method: 'POST',
      headers: { 'content-type': 'application/grpc-web+proto', authorization: `Bearer ${organization.owner.token}` },
      body: Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]),
    });
    let received = '';
    await once(
      response.on('data', (chunk) => (received += chunk)),
      'data',
    );

    const post = { requestId: randomUUID(), channel: 'general', text: 'Seen through nginx' };
    await owner.client(ChannelServiceDefinition).sendMessage(post);

    await eventually(() => received.includes(post.text)).finally(() => response.destroy());
  });

  it('has install lines name the public address', async () => {
    const answer = await owner.client(EnrolmentServiceDefinition).createEnrolmentToken({ requestId: randomUUID() });

    expect(answer.installLine).to.contain(server).and.not.contain(String(mesh.layout.port));
  });

  it("carries an agent's stream past nginx's usual 1 MB for a request", async () => {
    const file = join(temporaryFolder(), 'large.log');
    writeFileSync(file, 'a line of a log\n'.repeat(16_000));
    await joinAgent(owner, { name: 'web-1', server, env: { NYX_CA: ca } });

    for (let sentBytes = 0; sentBytes < 2 * 2 ** 20;) {
      const read = { requestId: randomUUID(), machine: 'web-1', command: `cat ${file}` };
      const { execution } = await owner.client(ExecServiceDefinition).exec(read);
      expect(execution.outcome.stdout.length).to.be.above(10_000);
      sentBytes += execution.outcome.stdout.length;
    }

    expect(mesh.logs('nginx')).to.not.match(/\[(error|crit|alert)]/);
  });
});
