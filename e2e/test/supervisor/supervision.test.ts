import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, processIdentity } from '../../../deploy/setup/processIdentity.mjs';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { supervisorSpec } from '@nythronix/deploy/mesh/processSpecs';
import { ChannelServiceDefinition, WorkerServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';
import { eventually } from '../../src/eventually.ts';
import { startMesh } from '../../src/mesh.ts';
import { MockDockerEngine } from '../../src/MockDockerEngine.ts';
import { temporaryFolder } from '../../src/temporaryFolder.ts';

// Just over the time between two heartbeats.
const GRACE_SECS = 9;

/** The real worker, except that it crashes at its start on one model. */
function fragileWorker() {
  const path = join(temporaryFolder(), 'worker.mjs');
  const crash = "if (process.env.LITELLM_MODEL === 'fatal') throw new Error('out of luck');";
  writeFileSync(path, `${crash}\nawait import(${JSON.stringify(join(CHECKOUT, 'dist/worker.mjs'))});`);
  return path;
}

describe('the supervisor', () => {
  let mesh, organization, workers, channels;
  const workerOf = async (team = organization) =>
    (await team.owner.client(WorkerServiceDefinition).getWorker({ worker: 'ops' })).worker;
  const runningAfter = ({ epoch }) =>
    eventually(async () => {
      const worker = await workerOf();
      return worker.epoch > epoch && worker.online && worker.observedState === 'OBSERVED_STATE_RUNNING' && worker;
    });
  const pidsOf = ({ id }, folder = join(mesh.folder, 'supervisor')) =>
    (existsSync(folder) ? readdirSync(folder) : [])
      .filter((name) => name.includes(id) && name.endsWith('.json'))
      .map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')).pid);
  const setDesired = (state) => workers.setDesiredState({ worker: 'ops', desiredState: `DESIRED_STATE_${state}` });
  const ask = () => channels.sendMessage({ requestId: randomUUID(), channel: 'general', text: 'Are you there?' });
  const answered = (answer) =>
    eventually(async () =>
      (await channels.listMessages({ channel: 'general' })).messages.some(({ text }) => text === answer),
    );
  async function severalPolls() {
    const seen = new Set();
    await eventually(
      async () => seen.add(String((await workers.getSupervisorStatus({})).lastPollTime?.getTime())).size > 3,
    );
  }

  before(async () => {
    mesh = await startMesh({
      env: { NYX_HUNG_GRACE_SECS: String(GRACE_SECS) },
      envFor: { supervisor: { NYX_WORKER_ENTRY: fragileWorker() } },
    });
    organization = await mesh.newOrganization();
    workers = organization.owner.client(WorkerServiceDefinition);
    channels = organization.owner.client(ChannelServiceDefinition);
    await organization.addWorker();
  });

  it('recreates a worker that crashed', async () => {
    const before = await workerOf();
    process.kill(pidsOf(before)[0], 'SIGKILL');
    expect(pidsOf(await runningAfter(before))).to.have.length(1);
  });

  it('replaces the process on Restart', async () => {
    const before = await workerOf();
    const old = processIdentity(pidsOf(before)[0]);
    await channels.controlChannel({ channel: 'general', control: 'CONTROL_RESTART' });
    await runningAfter(before);
    expect(isAlive(old)).to.equal(false);
  });

  it('restarts a worker that hangs', async () => {
    const before = await workerOf();
    const old = processIdentity(pidsOf(before)[0]);
    process.kill(pidsOf(before)[0], 'SIGSTOP');
    await runningAfter(before);
    expect(isAlive(old)).to.equal(false);
  });

  it('adopts the worker after its own crash, and leaves it alone while the control plane is away', async () => {
    const before = await workerOf();
    const pids = pidsOf(before);
    await mesh.kill('svc-chat');
    await mesh.kill('supervisor');
    await mesh.restart('supervisor');
    await eventually(() => mesh.logs('supervisor').includes('reconciling failed'));
    await mesh.restart('svc-chat');
    await severalPolls();
    expect((await workerOf()).epoch).to.equal(before.epoch);
    expect(pidsOf(before)).to.deep.equal(pids);
  });

  it("brings a changed profile to that organization's workers alone, and loses no task", async () => {
    const other = await mesh.newOrganization();
    const bystander = await other.addWorker();
    const { model } = organization;
    model.script(() => new Promise(() => {}), 'Still here.');
    await ask();
    await eventually(() => model.requests.length === 1);
    organization.setProfile({ model: 'the-new-one' });
    await answered('Still here.');
    expect(model.requests.at(-1).body.model).to.equal('the-new-one');
    expect((await workerOf(other)).epoch).to.equal(bystander.epoch);
    await other.owner
      .client(WorkerServiceDefinition)
      .setDesiredState({ worker: 'ops', desiredState: 'DESIRED_STATE_STOPPED' });
  });

  it('backs off in a crash loop, tells why, and recovers when the cause is mended', async () => {
    organization.setProfile({ model: 'fatal' });
    const failing = await eventually(async () => {
      const worker = await workerOf();
      return worker.observedState === 'OBSERVED_STATE_FAILING' && worker;
    });
    expect(failing.observedReason).to.match(/out of luck.*2 times in a row/);
    const doctor = await organization.owner.nyx(['doctor']);
    expect(doctor.stdout).to.match(/FAIL {2}worker ops: .*out of luck/);
    organization.setProfile();
    await runningAfter(failing);
  });

  it('does not take its own unanswered start for that of another supervisor', async () => {
    await mesh.restart('supervisor', { NYX_HUNG_GRACE_SECS: '600' });
    await severalPolls();
    const before = await workerOf();
    // The epoch begins, and then the database is away when its credential is to be stored.
    await mesh.sql(`CREATE TRIGGER away BEFORE INSERT ON identity_credentials FOR EACH ROW
      SIGNAL SQLSTATE '45000' SET MYSQL_ERRNO = 1053`);
    process.kill(pidsOf(before)[0], 'SIGKILL');
    await eventually(async () => (await workerOf()).epoch > before.epoch + 1).finally(() =>
      mesh.sql('DROP TRIGGER away'),
    );
    expect(pidsOf(await runningAfter(before))).to.have.length(1);
  });

  it('leaves one live copy when a second supervisor runs elsewhere', async () => {
    const elsewhere = temporaryFolder();
    const { env } = mesh.process('supervisor').spec;
    const second = await mesh.run({
      ...supervisorSpec(mesh.layout, { ...env, NYX_SUPERVISOR_DIR: elsewhere }),
      name: 'second',
    });
    const before = await workerOf();
    await channels.controlChannel({ channel: 'general', control: 'CONTROL_RESTART' });
    const after = await runningAfter(before);
    await severalPolls();
    expect([...pidsOf(after), ...pidsOf(after, elsewhere)]).to.have.length(1);
    expect((await workerOf()).epoch).to.equal(after.epoch);

    await setDesired('STOPPED');
    await eventually(() => expect([...pidsOf(after), ...pidsOf(after, elsewhere)]).to.deep.equal([]));
    await second.stop();
    expect(await workerOf()).to.include({ observedState: 'OBSERVED_STATE_STOPPED' });
  });

  it('runs a real worker through the docker driver', async () => {
    const engine = await MockDockerEngine.start();
    const docker = { NYX_DRIVER: 'docker', NYX_WORKER_IMAGE: 'nythronix', NYX_WORKER_NETWORK: 'workers' };
    await mesh.restart('supervisor', { ...docker, ...engine.env, NYX_MODE: 'saas' });
    await setDesired('RUNNING');
    organization.model.script('From a container.');
    await ask();
    await answered('From a container.');
    expect(engine.containers.size).to.equal(1);
    await setDesired('STOPPED');
    await eventually(() => engine.containers.size === 0);
  });

  it('refuses the process driver in SaaS mode', async () => {
    await mesh.restart('supervisor', { NYX_DRIVER: 'process' }).then(() => expect.fail('It started.'), String);
    expect(mesh.logs('supervisor')).to.include('isolates nothing');
  });
});
