import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { eventually } from '@nythronix/e2e/eventually';
import { Relay } from '@nythronix/e2e/Relay';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { connectGateway } from '@nythronix/kit/client/gatewayClient';
import { createLog } from '@nythronix/kit/client/log';
import { MachineFacts } from '@nythronix/proto/exec';
import { expect } from 'chai';
import { Executions } from '../src/executions/executions.ts';
import { Journal, SLOT_COUNT } from '../src/executions/journal.ts';
import { holdLink } from '../src/link/holdLink.ts';
import { AgentProcess, connectedAgent, startStandIn } from './support/agentProcess.ts';
import { CREDENTIAL } from './support/standIn.ts';

const log = createLog('test', 'silent');

describe("an agent's link", () => {
  let server, agent, unheard, T;
  before(async () => {
    ({ server, agent } = await connectedAgent());
    // It takes some seconds to give up, which pass during the other tests.
    const nowhere = await Relay.start([]);
    unheard = await new AgentProcess(Number(nowhere.address.split(':')[1]), { args: ['enrol'] }).start();
  });
  beforeEach(() => {
    T = temporaryFolder();
    server.acknowledges = true;
  });
  const lines = () => readFileSync(`${T}/n`, 'utf8');
  const restart = (signal) => server.nextHello(async () => (await agent.end(signal), agent.start()));

  async function command(...args: string[]) {
    const other = await new AgentProcess(server.port, { args, env: { NYX_AGENT_DIR: agent.folder } }).start();
    return { exitCode: await other.exited, output: other.logs };
  }

  async function beginWaiting() {
    const id = server.begin(`echo x >> ${T}/n; until [ -e ${T}/go ]; do sleep 0.05; done; echo end`, {
      approved: true,
    });
    await eventually(() => existsSync(`${T}/n`));
    return id;
  }

  it('delivers the result of a command that ran while the link was down', async () => {
    const id = await beginWaiting();
    const hello = await server.nextHello(() => server.dropLink());
    expect(hello.knownExecutionIds).to.include(id);
    server.dropLink();
    writeFileSync(`${T}/go`, '');
    expect(await server.resultOf(id)).to.include({ stdout: 'end\n', exitCode: 0 });
    expect(lines()).to.equal('x\n');
  });

  it('sends large results in messages that a slow link can carry in time', async () => {
    const numbers = (last) => Array.from({ length: last }, (_, index) => `${index + 1}\n`).join('');
    const results = await Promise.all([server.change('seq 100000; seq 30000 >&2'), server.read('seq 50000')]);
    expect(results[0]).to.include({ stdout: numbers(100_000), stderr: numbers(30_000) });
    expect(results[1]).to.include({ stdout: numbers(50_000), stderr: '' });
    expect(server.largestMessageBytes).to.be.below(65 * 1024);
  });

  it('sends a result until it is acknowledged, even after a crash, and never runs it again', async () => {
    server.acknowledges = false;
    const id = server.begin(`echo x >> ${T}/n; echo end`, { approved: true });
    const first = await server.resultOf(id);
    for (const breakLink of [() => server.nextHello(() => server.dropLink()), () => restart('SIGKILL')]) {
      server.results.length = 0;
      await breakLink();
      expect(await server.resultOf(id)).to.deep.equal(first);
    }

    server.send({ acknowledgedExecutionId: id });
    await server.change('true');
    expect((await restart('SIGTERM')).knownExecutionIds).not.to.include(id);
    server.begin(`echo x >> ${T}/n`, { approved: true, executionId: id });
    await server.change('true');
    expect(lines()).to.equal('x\n');
    expect(server.enrolments).to.have.length(1);
  });

  it('ends its commands when it is stopped, and reports that', async () => {
    const id = await beginWaiting();
    await restart('SIGTERM');
    expect(await server.resultOf(id)).to.include({ cancelled: true, cause: 'agent.stopped' });
  });

  it("keeps a secret's output off the disk, and its credential from other users", async () => {
    server.acknowledges = false;
    await server.change('echo in-the-open');
    await server.change('echo hush-hush', { secret: true, skipRedaction: true });
    const { stdout } = await server.change(`cat ${agent.folder}/journal/*.result`);
    expect(stdout).to.contain('in-the-open').and.not.to.contain('hush-hush');
    expect(statSync(`${agent.folder}/credential`).mode & 0o777).to.equal(0o600);
  });

  it('tells whoever asks whether it is connected, or why not', async () => {
    expect(await command('status')).to.deep.equal({
      exitCode: 0,
      output: `Connected to 127.0.0.1:${server.port} as test.\n`,
    });
    server.isRevoked = true;
    server.dropLink();
    await eventually(() => agent.logs.includes('revoked'));
    expect((await command('status')).output).to.match(/^Not connected .* revoked/);
    await agent.end('SIGKILL');
    expect(await command('status')).to.deep.equal({ exitCode: 1, output: 'The agent is not running.\n' });
  });

  it('gives up enrolling where no gateway answers, and names the address', async () => {
    expect(await unheard.exited).to.equal(1);
    expect(unheard.logs).to.match(/^Cannot reach the control plane at 127\.0\.0\.1:\d+\. /);
  });

  it('sends heartbeats, and dials again when the far end goes silent', async () => {
    const quiet = await startStandIn();
    const relay = await Relay.start([quiet.port]);
    const reasons = [];
    const journal = await Journal.open(T, log);
    const link = holdLink({
      connect: () => connectGateway({ server: relay.address }, CREDENTIAL),
      facts: MachineFacts.create(),
      executions: new Executions({ journal, stepLogs: { recovered: [] }, log }),
      status: { connected: () => undefined, notConnected: (reason) => reasons.push(reason) },
      timing: { heartbeatMs: 50, silenceMs: 500 },
      log,
    });
    try {
      await eventually(() => quiet.heartbeats > 1);
      await quiet.nextHello(() => relay.stall());
      expect(reasons).to.include('The server was silent for 0.5 s.');
    } finally {
      await link.stop();
      await journal.close();
    }
  });
});

describe("an agent's journal", () => {
  it('stays one size, and forgets acknowledged commands before any other', async () => {
    const folder = temporaryFolder();
    const journal = await Journal.open(folder, log);
    const { size } = statSync(`${folder}/index`);
    for (let id = 0; id <= SLOT_COUNT; id++) {
      void journal.recordStart(`id-${id}`);
      if (id > 0) void journal.recordAcknowledged(`id-${id}`);
    }
    await journal.close();

    const reopened = await Journal.open(folder, log);
    expect(['id-0', 'id-1', 'id-2'].map((id) => reopened.has(id))).to.deep.equal([true, false, true]);
    expect(statSync(`${folder}/index`).size).to.equal(size);
    await reopened.close();
  });
});
