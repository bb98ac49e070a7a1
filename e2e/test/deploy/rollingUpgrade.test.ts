import { randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { controlPlaneSpec } from '@nythronix/deploy/mesh/processSpecs';
import { eventually } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { startMesh } from '@nythronix/e2e/mesh';
import { Relay } from '@nythronix/e2e/Relay';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { TEST_SETTINGS } from '@nythronix/e2e/testSettings';
import { pause } from '@nythronix/kit/client/running';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { ExecServiceDefinition } from '@nythronix/proto/exec';
import { expect } from 'chai';
import { Desk, stdoutOf } from '../exec/support/Desk.ts';

const SERVICES = ['svc-chat', 'svc-approval', 'svc-exec'];
/** Each process sees the test's file as its /etc/hosts, which stands for a headless Service's records. */
const WITH_OWN_HOSTS = ['--map-root-user', '--mount', 'sh', '-c', 'mount --bind "$0" /etc/hosts && exec "$@"'];

describe('a rolling upgrade, with replicas whose addresses change', () => {
  const addresses = new Map();
  let mesh, organization, hostsFile, port, metricsPort, secondGrpcPort, connection;

  const addressOf = (service, generation) => `127.0.${generation}.${SERVICES.indexOf(service) + 1}`;
  const nameOf = (service, generation) => (generation === 1 ? service : `${service}-${generation}`);

  /** In place and at one length, so that no look-up meets an empty file. */
  function publish() {
    const lines = [...addresses].map(([address, service]) => `${address} ${service}.test\n`);
    writeFileSync(hostsFile, lines.join('').padEnd(1024, '\n'), { flag: 'r+' });
  }

  async function start(service, generation, env = {}) {
    const address = addressOf(service, generation);
    const isGateway = service === 'gateway';
    const spec = controlPlaneSpec(mesh.layout, service, {
      ...TEST_SETTINGS,
      RESOLV_MULTI: 'on',
      NYX_REDIS_PREFIX: mesh.layout.stores.redisPrefix,
      NYX_CHAT_ADDRESS: `svc-chat.test:${port}`,
      NYX_APPROVAL_ADDRESS: `svc-approval.test:${port}`,
      NYX_EXEC_ADDRESS: `svc-exec.test:${port}`,
      ...(!isGateway && { NYX_LISTEN: `${address}:${port}`, NYX_METRICS_LISTEN: `${address}:${metricsPort}` }),
      ...env,
    });
    const args = [...WITH_OWN_HOSTS, hostsFile, spec.command, ...spec.args];
    await mesh.run({ ...spec, name: nameOf(service, generation), command: 'unshare', args });
    if (!isGateway) addresses.set(address, service);
    publish();
  }

  async function hasAnswered(service, generation, method) {
    const metrics = await (await fetch(`http://${addressOf(service, generation)}:${metricsPort}/metrics`)).text();
    return new RegExp(`^nyx_rpc_seconds_count.*${method}.*code="ok"`, 'm').test(metrics);
  }

  const exec = (command, token) =>
    connection
      .client(ExecServiceDefinition)
      .exec({ requestId: randomUUID(), machine: 'web-1', command, token }, { timeoutMs: Infinity });

  /** Three callers list, post and run reads all through the work and a little after, and none of them retries. */
  async function expectNoFailedCall(work) {
    const channels = connection.client(ChannelServiceDefinition);
    const failures = [];
    const over = new AbortController();
    let calls = 0;
    const callers = [
      () => channels.listChannels({}),
      () => channels.sendMessage({ requestId: randomUUID(), channel: 'general', text: 'Still here' }),
      async () => expect(stdoutOf((await exec('uname')).execution)).to.equal('Linux\n'),
    ].map(async (call) => {
      for (; !over.signal.aborted; calls++, await pause(10))
        await call().catch((error) => failures.push(String(error)));
    });
    try {
      await work();
      const enough = calls + 50;
      await eventually(() => calls > enough);
    } finally {
      over.abort();
      await Promise.all(callers);
    }
    expect(failures, `of ${calls} calls`).to.eql([]);
  }

  before(async () => {
    [port, metricsPort, secondGrpcPort] = [await freePort(), await freePort(), await freePort()];
    hostsFile = join(temporaryFolder(), 'hosts');
    writeFileSync(hostsFile, '');
    mesh = await startMesh({ only: ['svc-audit'] });
    await Promise.all(SERVICES.map((service) => start(service, 1)));
    await start('gateway', 1);
    organization = await mesh.newOrganization();
    const balancer = await Relay.start([mesh.layout.grpcPort, secondGrpcPort]);
    connection = mesh.connect(organization.owner.token, balancer.address);
    await organization.addMachine({ name: 'web-1', env: { NYX_SERVER: balancer.address } });
  });

  it('gives added replicas work, and fails no call while the old ones stop, not even one that outlasts them', async () => {
    const folder = temporaryFolder();
    const slow = `cd ${folder} && echo ran >> runs && until [ -e go ]; do sleep 0.1; done; cat runs`;
    const token = await new Desk(organization).token('web-1', slow);
    const longCall = exec(slow, token).then(({ execution }) => stdoutOf(execution), String);
    await eventually(() => existsSync(join(folder, 'runs')));

    await expectNoFailedCall(async () => {
      await Promise.all(SERVICES.map((service) => start(service, 2)));
      // The gateway calls the first two, and svc-exec the third.
      await eventually(() => hasAnswered('svc-chat', 2, 'ChannelService/SendMessage'));
      await eventually(() => hasAnswered('svc-exec', 2, 'ExecService/Exec'));
      await eventually(() => hasAnswered('svc-approval', 2, 'ApprovalInternalService'));

      // The harder order: each stops while its address is still published.
      for (const service of SERVICES) {
        await mesh.process(service).terminate();
        addresses.delete(addressOf(service, 1));
        publish();
      }
    }).finally(() => writeFileSync(join(folder, 'go'), ''));

    expect(await longCall).to.equal('ran\n');
  });

  it('fails no short call while one gateway takes over from another', async () => {
    await expectNoFailedCall(async () => {
      await start('gateway', 2, {
        NYX_LISTEN: `unix:${join(temporaryFolder(), 'gateway.sock')}`,
        NYX_PORT: String(await freePort()),
        NYX_GRPC_PORT: String(secondGrpcPort),
      });
      await mesh.process('gateway').terminate();
    });
  });
});
