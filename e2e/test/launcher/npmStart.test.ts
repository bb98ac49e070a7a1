import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { eventually } from '@nythronix/e2e/eventually';
import { freePort } from '@nythronix/e2e/freePort';
import { copySettings, LaunchedCopy, nythronix } from '@nythronix/e2e/LaunchedCopy';
import { buildOnce } from '@nythronix/e2e/mesh';
import { processTree } from '@nythronix/e2e/processTree';
import { rejectionOf } from '@nythronix/e2e/rejectionOf';
import { ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { ChannelServiceDefinition, WorkerServiceDefinition } from '@nythronix/proto/chat';
import { ExecServiceDefinition, MachineServiceDefinition } from '@nythronix/proto/exec';
import { SessionServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { joinAgent } from './joinAgent.ts';
import { doMainJob, historyOf } from './mainJob.ts';

// The run has set itself up already, so the `prestart` step is left out.
const NPM_START = ['npm', 'start', '--ignore-scripts'];
const FOREIGN_SECRET = 'CLOUD_SECRET=belongs-to-another-program';

const codeIn = (output) => /one-time link: \S+#(\S+)/.exec(output)[1];
const survivors = (processes) => processes.filter((seen) => seen.isAlive()).map((seen) => seen.commandLine);

// One installation lives through all of these, in order.
describe('npm start, in a folder with a long path that holds spaces', () => {
  let settings, model, copy, answer, backup, worker;
  const running = (bundle) =>
    processTree(copy.process.pid).filter(
      ({ commandLine }) => /^\S*node /.test(commandLine) && commandLine.includes(bundle),
    );
  const readOn = async (machine) => {
    const read = { requestId: randomUUID(), machine, command: 'uname' };
    const { execution } = await copy.owner().client(ExecServiceDefinition).exec(read);
    expect(execution.state).to.equal('EXECUTION_STATE_FINISHED');
  };

  before(async () => {
    await buildOnce();
    model = await ScriptedModel.start();
    const folder = join(temporaryFolder(), 'Мои данные', 'a rather long name '.repeat(6).trim());
    settings = await copySettings({ NYX_DATA_DIR: folder, ...model.env, CLOUD_SECRET: FOREIGN_SECRET.split('=')[1] });
    backup = join(temporaryFolder(), 'backups', 'first.tar.gz');
  });
  after(() => model.stop());

  it('picks up a first start that was interrupted', async () => {
    const interrupted = await new LaunchedCopy(settings).printed('Starting the worker and the agent');
    interrupted.process.signal('SIGINT');
    expect(await interrupted.process.exited).to.equal('exited with code 0');

    copy = await new LaunchedCopy(settings, NPM_START).ready();

    expect(copy.output).to.contain(`Nythronix is ready at http://localhost:${settings.NYX_PORT}`);
  });

  it('has the channel general, the worker ops and the machine local at work once it says that it is ready', async () => {
    const { channels } = await copy.owner().client(ChannelServiceDefinition).listChannels({});
    const { machines } = await copy.owner().client(MachineServiceDefinition).listMachines({});

    expect(channels.map(({ name }) => name)).to.deep.equal(['general']);
    expect(channels[0].workers).to.have.length(1);
    expect(channels[0].workers[0]).to.include({ name: 'ops', status: 'MEMBER_STATUS_ONLINE' });
    expect(machines.map(({ name, online }) => ({ name, online }))).to.deep.equal([{ name: 'local', online: true }]);
  });

  it('says which user runs commands, and where their output goes', () => {
    expect(copy.output).to.contain(`run as the user ${userInfo().username}`);
    expect(copy.output).to.contain(`goes to the configured model: ${model.env.LITELLM_MODEL} at 127.0.0.1`);
  });

  it('does the main job', async () => {
    answer = await doMainJob(copy.owner(), model);
  });

  it("gives the LLM key to the supervisor and its worker alone, and the shell's other secrets to nobody", () => {
    const bundles = processTree(copy.process.pid).filter(({ commandLine }) => /^\S*node .*dist\//.test(commandLine));
    const holding = (variable) =>
      bundles
        .filter(({ environment }) => environment.some((entry) => entry.startsWith(variable)))
        .map(({ commandLine }) => /([\w-]+)\.[cm]js/.exec(commandLine)[1]);

    expect(bundles).to.have.length(9);
    expect(holding('LITELLM_API_KEY=')).to.have.members(['supervisor', 'worker']);
    expect(holding('NYX_MESH_SECRET=')).to.not.include.any.members(['supervisor', 'worker', 'nythronix-agent']);
    expect(holding(FOREIGN_SECRET)).to.deep.equal([]);
  });

  it('keeps its secrets from other users and from reads', async () => {
    const secrets = join(settings.NYX_DATA_DIR, 'secrets.json');
    const read = {
      requestId: randomUUID(),
      machine: 'local',
      command: `head '${settings.NYX_DATA_DIR}/logs/agent.log'`,
    };

    expect([settings.NYX_DATA_DIR, secrets, copy.profilePath].map((path) => statSync(path).mode & 0o077)).to.eql([
      0, 0, 0,
    ]);
    expect(await rejectionOf(copy.owner().client(ExecServiceDefinition).exec(read))).to.include({
      code: 'approval.required',
    });
  });

  it('lets the owner set a password with the printed link, once, and the CLI profile goes on working', async () => {
    const sessions = copy.owner().client(SessionServiceDefinition);
    const request = { code: codeIn(copy.output), password: 'the first password' };

    await sessions.acceptInvitation(request);

    await rejectionOf(sessions.acceptInvitation(request));
    expect((await sessions.getSelf({})).operator).to.include({ email: 'owner@example.com', role: 'ROLE_OWNER' });
  });

  it('refuses a second launcher in its folder', async () => {
    const second = await nythronix(['start'], { ...settings, NYX_PORT: String(await freePort()) });

    expect(second.exitCode).to.equal(1);
    expect(second.stderr).to.contain(`Nythronix already runs in ${settings.NYX_DATA_DIR}`);
  });

  it('starts a service and the supervisor again when they die, and the worker lives on', async () => {
    [worker] = running('worker.mjs');
    const killed = [...running('svc-exec.mjs'), ...running('supervisor.mjs')];

    for (const { pid } of killed) process.kill(pid, 'SIGKILL');

    await eventually(() => readOn('local'));
    await eventually(() => running('supervisor.mjs').length === 1);
    expect(copy.output).to.contain('svc-exec was ended by SIGKILL; starting it again');
    expect(worker.isAlive()).to.equal(true);
  });

  it('is backed up while it runs', async () => {
    await joinAgent(copy.owner(), { name: 'web-1', server: `localhost:${settings.NYX_GRPC_PORT}` });

    const result = await nythronix(['backup', backup], settings);

    expect(result).to.include({ exitCode: 0 });
    expect(statSync(backup).mode & 0o077).to.equal(0);
  });

  it('leaves no process behind on Ctrl-C', async () => {
    expect(await copy.interrupt()).to.deep.equal([]);
    expect(worker.isAlive(), 'the adopted worker').to.equal(false);
  });

  it('finds everything as it was left on a second start', async () => {
    copy = await new LaunchedCopy(settings).ready();

    expect(await historyOf(copy.owner())).to.include(answer);
    expect(copy.output).to.contain('Sign in at').and.not.contain('one-time link');
    await eventually(() => readOn('web-1'));
  });

  it('starts at once after its launcher was killed, and keeps a stopped worker stopped', async () => {
    const stop = { worker: 'ops', desiredState: 'DESIRED_STATE_STOPPED' };
    await copy.owner().client(WorkerServiceDefinition).setDesiredState(stop);
    const earlier = processTree(copy.process.pid).filter(({ commandLine }) => !commandLine.startsWith('/bin/sh'));

    copy.process.signal('SIGKILL');
    await copy.process.exited;
    copy = await new LaunchedCopy(settings).ready();

    await eventually(() => expect(survivors(earlier)).to.deep.equal([]));
    const { worker } = await copy.owner().client(WorkerServiceDefinition).getWorker({ worker: 'ops' });
    expect(worker.desiredState).to.equal('DESIRED_STATE_STOPPED');
  });

  it('resets a lost password from the host', async () => {
    const sessions = copy.owner().client(SessionServiceDefinition);
    const { stdout } = await nythronix(['reset-password', ' Owner@Example.com '], settings);

    await sessions.acceptInvitation({ code: codeIn(stdout), password: 'the second password' });

    const { signedIn } = await sessions.signIn({ email: 'owner@example.com', password: 'the second password' });
    expect(signedIn.operator.role).to.equal('ROLE_OWNER');
  });

  it('refuses to restore over itself', async () => {
    const result = await nythronix(['restore', backup], settings);

    expect(result.exitCode).to.equal(1);
    expect(result.stderr).to.contain('already holds an installation');
  });

  it('is restored into an empty folder, where its agents reconnect and the audit chain is whole', async () => {
    await copy.stop();
    const restored = { ...settings, NYX_DATA_DIR: join(temporaryFolder(), 'restored') };

    expect(await nythronix(['restore', backup], restored)).to.include({ exitCode: 0 });
    copy = await new LaunchedCopy(restored).ready();

    expect(await historyOf(copy.owner())).to.include(answer);
    await eventually(() => readOn('local'));
    await eventually(() => readOn('web-1'));
    await doMainJob(copy.owner(), model, 'web-1');
    const chain = await copy.owner().client(AuditServiceDefinition).verifyChain({});
    expect(chain.whole).to.equal(true);
    expect(chain.eventCount).to.be.above(8);
  });
});
