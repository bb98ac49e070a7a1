import { randomUUID, X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { startMesh } from '@nythronix/e2e/mesh';
import { runCommand } from '@nythronix/e2e/runCommand';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { testProgram } from '@nythronix/e2e/testPrograms';
import { connectGateway, type GatewayAddress } from '@nythronix/kit/client/gatewayClient';
import { authorityFor, fetchChain } from '@nythronix/kit/client/pinnedAuthority';
import { EnrolmentServiceDefinition, SessionServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { codeOf } from './support/calls.ts';

/** An address kept for documentation, given to the loopback of a network namespace of the test's own. */
const FAR_ADDRESS = '192.0.2.1';

describe("the gateway's TLS", () => {
  let mesh: TestMesh;
  let team: TestOrganization;
  let token: string;

  async function callOver(address: Partial<GatewayAddress>): Promise<void> {
    const connection = connectGateway({ server: mesh.server, plaintext: false, ...address }, team.owner.token);
    await connection
      .client(SessionServiceDefinition)
      .getSelf({})
      .finally(() => connection.close());
  }

  async function serverCertificate(): Promise<X509Certificate> {
    return new X509Certificate((await fetchChain(new URL(`https://${mesh.server}`)))[0]!);
  }

  async function newToken(): Promise<string> {
    const connection = mesh.connect(team.owner.token);
    return (await connection.client(EnrolmentServiceDefinition).createEnrolmentToken({ requestId: randomUUID() }))
      .token;
  }

  before(async () => {
    mesh = await startMesh({ only: ['gateway'] });
    team = await mesh.newOrganization();
    token = await newToken();
  });

  it('is trusted by the CA that a code pins, by name and by address, and by nothing else', async () => {
    const ca = await authorityFor(mesh.server, token);
    await callOver({ ca });
    await callOver({ ca, server: mesh.server.replace('127.0.0.1', 'localhost') });
    expect(await codeOf(callOver({}))).to.equal('service.unavailable');
    expect(await codeOf(authorityFor(mesh.server, token.replace(/.{8}$/, '00000000')))).to.equal('tls.pin_mismatch');
  });

  it('gets a new certificate, for a new public address, under the CA that was pinned', async () => {
    const ca = await authorityFor(mesh.server, token);
    const before = await serverCertificate();
    await mesh.restart('gateway', { NYX_PUBLIC_URL: 'https://nyx.example.com' });
    const after = await serverCertificate();
    expect(after.fingerprint256).not.to.equal(before.fingerprint256);
    expect([before, after].map((certificate) => certificate.checkHost('nyx.example.com'))).to.deep.equal([
      undefined,
      'nyx.example.com',
    ]);
    await callOver({ ca });
    expect(JSON.stringify(await mesh.sql('SELECT * FROM identity_authorities'))).not.to.contain('PRIVATE KEY');
  });

  it('is required beyond loopback, unless plain text is asked for', async () => {
    const [ip, grpcurl] = await Promise.all([testProgram('ip'), testProgram('grpcurl')]);
    const { spec } = mesh.process('gateway');
    const setUp = `"$0" link set lo up && "$0" address add ${FAR_ADDRESS}/32 dev lo && exec "$@"`;

    async function healthFromAfar(name: string, env: Record<string, string>, flags: string[]): Promise<string[]> {
      const gateway = await mesh.run({
        ...spec,
        name,
        command: 'unshare',
        args: ['--map-root-user', '--net', 'sh', '-c', setUp, ip.path, spec.command, ...spec.args],
        env: {
          ...spec.env,
          ...ip.env,
          ...env,
          NYX_HOST: FAR_ADDRESS,
          NYX_LISTEN: `unix:${join(temporaryFolder(), 'own.sock')}`,
        },
      });
      const enter = ['--target', String(gateway.pid), '--user', '--net', '--preserve-credentials', grpcurl.path];
      const call = [`${FAR_ADDRESS}:${spec.env.NYX_GRPC_PORT}`, 'grpc.health.v1.Health/Check'];
      const results = await Promise.all(flags.map((flag) => runCommand('nsenter', [...enter, flag, ...call])));
      await gateway.stop();
      return results.map(({ stdout, stderr }) => stdout + stderr);
    }

    const [[plain, encrypted], [allowed]] = await Promise.all([
      healthFromAfar('strict', {}, ['-plaintext', '-insecure']),
      healthFromAfar('lenient', { NYX_ALLOW_PLAINTEXT: 'true' }, ['-plaintext']),
    ]);
    expect(plain).to.contain('Connect with TLS');
    for (const answer of [encrypted, allowed]) expect(answer).to.contain('"SERVING"');
  });

  it("shows the host's own certificate if it has one, and codes then pin nothing", async () => {
    const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(temporaryFolder(), name)) as [string, string];
    const subject = ['-subj', '/CN=own', '-addext', 'subjectAltName=IP:127.0.0.1'];
    await runCommand('openssl', [
      'req',
      '-x509',
      '-newkey',
      'ec',
      '-pkeyopt',
      'ec_paramgen_curve:P-256',
      '-nodes',
      ...subject,
      '-keyout',
      key,
      '-out',
      cert,
    ]);
    await mesh.restart('gateway', { NYX_TLS_CERT_FILE: cert, NYX_TLS_KEY_FILE: key });

    const shown = await serverCertificate();
    expect(shown.subject).to.equal('CN=own');
    await callOver({ ca: shown.toString() });
    expect(await authorityFor(mesh.server, await newToken())).to.equal(undefined);
    expect((await fetch(`${mesh.url}/ca.pem`)).status).to.equal(404);
  });
});
