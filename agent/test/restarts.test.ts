import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { eventually } from '@nythronix/e2e/eventually';
import { shiftedClock } from '@nythronix/e2e/shiftedClock';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';
import { connectedAgent } from './support/agentProcess.ts';
import { isRunning } from './support/isRunning.ts';

/** One restart serves many changes, each held at another step. */
describe('a change whose agent', () => {
  const summary = ({ guardSteps }) => guardSteps.map(({ kind, passed }) => `${kind.split('_').at(-1)} ${passed}`);

  /** Starts a change whose step `heldAt` prints and waits until it is released. Each step notes that it ran. */
  async function begin(server, heldAt: string, { check = 'false', guarded = true, ...options } = {}) {
    const T = temporaryFolder();
    const hold = `echo $$ $PPID > ${T}/pids; until [ -e ${T}/go ] || [ ! -d ${T} ]; do echo waiting; sleep 0.1; done`;
    const step = (name: string, last: string) => `${heldAt === name ? hold : ':'}; ${last}`;
    const noting = (name: string) => `echo ${name} >> ${T}/log; ${step(name, `echo ${name}-end >> ${T}/log`)}`;
    const guard = guarded ? { check: step('check', check), rollback: noting('rollback'), checkSecs: 1 } : undefined;
    const id = server.begin(`echo changing; ${noting('command')}; exit 3`, { approved: true, guard, ...options });
    const pids = await eventually(() => /(\d+) (\d+)\n/.exec(readFileSync(`${T}/pids`, 'utf8')) ?? false);
    return {
      id,
      pid: Number(pids[1]),
      supervisorPid: Number(pids[2]),
      release: () => writeFileSync(`${T}/go`, ''),
      log: () => readFileSync(`${T}/log`, 'utf8').trim().split('\n').join(' '),
      result: () => server.resultOf(id),
    };
  }
  const WHOLE = 'command command-end rollback rollback-end';

  describe('is killed', () => {
    let changes, hello, logged;
    before(async () => {
      const { server, agent } = await connectedAgent();
      const [plain, command, check, passing, rollback, away, endless, cancelled] = await Promise.all([
        begin(server, 'command', { guarded: false }),
        begin(server, 'command'),
        begin(server, 'check'),
        begin(server, 'check', { check: 'true' }),
        begin(server, 'rollback'),
        begin(server, 'rollback'),
        begin(server, 'command', { guarded: false }),
        begin(server, 'command'),
      ]);
      const limited = await begin(server, 'command', { guarded: false, timeoutSecs: 2 });
      changes = { plain, command, check, passing, rollback, away, endless, cancelled, limited };
      await agent.end('SIGKILL');
      const steps = `${agent.folder}/journal/steps`;
      logged = readdirSync(steps).flatMap(
        (name) => readFileSync(`${steps}/${name}`, 'utf8').match(/(?<="step":")[^"]+/g) ?? [],
      );
      away.release();
      await eventually(() => !isRunning(away.supervisorPid) && !isRunning(limited.supervisorPid));
      hello = await server.nextHello(() => agent.start());
      for (const { id } of [endless, cancelled]) server.send({ cancelExecutionId: id });
      for (const { release } of [plain, command, check, passing, rollback]) release();
      await Promise.all(Object.values(changes).map(({ result }) => result()));
    });

    it('is still known to it', () => expect(hello.knownExecutionIds).to.include(changes.command.id));

    it('is logged under the names that an agent of another version looks for', () => {
      expect([...new Set(logged)]).to.have.members(['command', 'rollback']);
    });

    it('runs on while it prints, and gets its true exit code', async () => {
      expect(await changes.plain.result()).to.include({ exitCode: 3, cancelled: false, cause: 'agent.restarted' });
      expect(changes.plain.log()).to.equal('command command-end');
    });

    it('meets its time limit while no agent runs', async () => {
      expect(await changes.limited.result()).to.include({ exitCode: 124, timedOut: true });
      expect(isRunning(changes.limited.pid)).to.equal(false);
    });

    for (const name of ['command', 'check', 'rollback', 'away']) {
      it(`is rolled back once (${name})`, async () => {
        expect(summary(await changes[name].result())).to.deep.equal(['CHECK false', 'ROLLBACK true']);
        expect(changes[name].log()).to.equal(WHOLE);
      });
    }

    it('is kept, with its output, if the check now passes', async () => {
      const result = await changes.passing.result();
      expect(summary(result)).to.deep.equal(['CHECK true']);
      expect(result).to.include({ exitCode: 3, stdout: 'changing\n' });
    });

    it('can still be cancelled, and is then not rolled back', async () => {
      for (const { result, pid, log } of [changes.endless, changes.cancelled]) {
        expect(await result()).to.include({ cancelled: true });
        expect([isRunning(pid), log()]).to.deep.equal([false, 'command']);
      }
    });
  });

  it('is stopped: a rollback finishes first, and the next start finishes the other guards', async () => {
    const { server, agent } = await connectedAgent();
    const [command, check, rollback] = await Promise.all(
      ['command', 'check', 'rollback'].map((at) => begin(server, at)),
    );
    const exited = agent.end('SIGTERM');
    await eventually(() => agent.logs.split('the next start will finish').length === 3);
    expect(isRunning(agent.child.pid)).to.equal(true);
    for (const { release } of [check, rollback]) release();
    expect(await exited).to.equal(0);
    expect(rollback.log()).to.equal(WHOLE);
    await agent.start();

    for (const { result } of [command, check, rollback]) {
      expect(summary(await result())).to.deep.equal(['CHECK false', 'ROLLBACK true']);
    }
    expect(await command.result()).to.include({ cause: 'agent.stopped' });
    expect((await rollback.result()).guardSteps[1].output).to.contain('waiting');
    expect([command.log(), check.log(), rollback.log()]).to.deep.equal(['command rollback rollback-end', WHOLE, WHOLE]);
  });

  describe('dies with its machine', () => {
    async function reboot(awayMinutes: number, heldAt: [string, object?][]) {
      const clock = shiftedClock();
      const { server, agent } = await connectedAgent({ env: clock.env });
      const changes = await Promise.all(heldAt.map(([at, options]) => begin(server, at, options)));
      await agent.end('SIGKILL');
      const sessions = changes.map(({ supervisorPid }) => supervisorPid);
      for (const pid of [...sessions, ...membersOf(sessions)]) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch (error) {
          if (error.code !== 'ESRCH') throw error;
        }
      }
      for (const { release } of changes) release();
      clock.set(awayMinutes * 60_000);
      await agent.start();
      return Promise.all(changes.map(async ({ result, log }) => ({ ...(await result()), log: log() })));
    }

    function membersOf(sessions: number[]) {
      return readdirSync('/proc').flatMap((name) => {
        try {
          const session = readFileSync(`/proc/${name}/stat`, 'utf8').split(') ').at(-1).split(' ')[3];
          return sessions.includes(Number(session)) ? [Number(name)] : [];
        } catch {
          return []; // It is no process, or has just ended.
        }
      });
    }

    it('is checked again within the hour, and starts no step twice', async () => {
      const [plain, command, rollback] = await reboot(55, [['command', { guarded: false }], ['command'], ['rollback']]);
      expect(plain.lost).to.contain('may have run');
      expect(command).to.include({ exitUnknown: true, cause: 'agent.restarted', log: 'command rollback rollback-end' });
      expect(summary(command)).to.deep.equal(['CHECK false', 'ROLLBACK true']);
      expect(rollback).to.include({ cause: 'rollback.interrupted', log: 'command command-end rollback' });
      expect(summary(rollback)).to.deep.equal(['CHECK false', 'ROLLBACK false']);
    });

    it('is not rolled back unasked over an hour later', async () => {
      const [failing, passing] = await reboot(65, [['check'], ['check', { check: 'true' }]]);
      expect(failing).to.include({ cause: 'rollback.overdue', log: 'command command-end' });
      expect([summary(failing), summary(passing), passing.cause]).to.deep.equal([['CHECK false'], ['CHECK true'], '']);
    });
  });

  describe('is killed with its disk full', () => {
    let server, change, killAgent;
    beforeEach(async () => {
      const folder = temporaryFolder();
      // This starts the agent again inside the same mount namespace.
      const script = `mount -t tmpfs -o size=1m small ${folder}; "$@"; exec "$@"`;
      const through = ['unshare', '-Urm', 'bash', '-c', script, '-'];
      ({ server } = await connectedAgent({ through, env: { NYX_AGENT_DIR: folder } }));
      expect((await server.change(`cat /dev/zero > ${folder}/filler`)).stderr).to.contain('No space left');
      change = await begin(server, 'check');
      const agentPid = Number(readFileSync(`/proc/${change.supervisorPid}/stat`, 'utf8').split(') ')[1].split(' ')[1]);
      killAgent = () => server.nextHello(() => process.kill(agentPid, 'SIGKILL'));
    });

    it('is still rolled back', async () => {
      await killAgent();
      change.release();
      expect(summary(await change.result())).to.deep.equal(['CHECK false', 'ROLLBACK true']);
      expect(change.log()).to.equal(WHOLE);
    });

    it('keeps a result that the server has not yet taken, with the end of a long output', async () => {
      server.acknowledges = false;
      const longId = server.begin('seq 20000', { approved: true });
      change.release();
      const [before] = await Promise.all([change.result(), server.resultOf(longId)]);
      server.results.length = 0;
      await killAgent();
      expect(await change.result()).to.deep.equal(before);
      expect(change.log()).to.equal(WHOLE);
      const long = await server.resultOf(longId);
      expect(long).to.include({ exitCode: 0, truncated: true, outputBytes: 108_894 });
      expect(long.stdout).to.match(/\n19999\n20000\n$/);
      expect(long.stderr).to.contain('disk was full, so only the end');
    });
  });
});
