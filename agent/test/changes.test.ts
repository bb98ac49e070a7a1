import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { eventually } from '@nythronix/e2e/eventually';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { buildEditCommand, buildUndoCommand } from '@nythronix/policy/fileEdit';
import { expect } from 'chai';
import { MAX_RUNNING } from '../src/executions/executions.ts';
import { OUTPUT_CAP_BYTES } from '../src/system/output.ts';
import { connectedAgent } from './support/agentProcess.ts';
import { isRunning } from './support/isRunning.ts';

describe('an approved command on the agent', () => {
  let server, T;
  before(async () => ({ server } = await connectedAgent({ env: { SOME_KEY: 'of the agent' } })));
  beforeEach(() => (T = temporaryFolder()));

  /** Starts a command, and waits for its first line. */
  async function begin(command: string) {
    const id = server.begin(command, { approved: true, liveOutput: true });
    await eventually(() => server.liveOutputOf(id).endsWith('\n'));
    return id;
  }

  it('reaches bash byte for byte', async () => {
    const command = `printf %s "$BASH_EXECUTION_STRING" # 'é€' \t\r\n\n  exit 3`;
    expect(await server.change(command)).to.include({ stdout: command, exitCode: 3 });
    expect((await server.change('-x')).stderr).to.contain('-x: command not found');
  });

  it('runs although the idle supervisor was killed', async () => {
    const { server, agent } = await connectedAgent();
    const children = readFileSync(`/proc/${agent.child.pid}/task/${agent.child.pid}/children`, 'utf8');
    const idle = children.split(' ').find((pid) => readFileSync(`/proc/${pid}/comm`, 'utf8') === 'bash\n');
    process.kill(Number(idle), 'SIGKILL');
    await eventually(() => !existsSync(`/proc/${Number(idle)}`));
    expect(await server.change('echo ran')).to.include({ stdout: 'ran\n', exitCode: 0 });
  });

  it('is refused if it holds a NUL, which bash cannot be given', async () => {
    expect((await server.change('echo a\0b')).refusal.message).to.contain('NUL');
  });

  it("sees nothing of the agent's environment or open files", async () => {
    const { stdout } = await server.change('compgen -e');
    expect(stdout.split('\n').join(' ')).to.equal('HOME LANG LOGNAME PAGER PATH PWD SHLVL TERM USER _ ');
    expect((await server.change('ls -l /proc/self/fd')).stdout).not.to.contain('journal');
  });

  it('can write to /dev/stdout and /dev/stderr', async () => {
    expect(await server.change('echo a | tee /dev/stderr > /dev/stdout')).to.include({ stdout: 'a\n', stderr: 'a\n' });
  });

  it('gets no input and no terminal to wait on', async () => {
    const { stdout } = await server.change('read answer || echo no input; read answer < /dev/tty || echo no terminal');
    expect(stdout).to.equal('no input\nno terminal\n');
  });

  it('reports a death by signal as a shell does', async () => {
    expect(await server.change('kill -KILL $$')).to.include({ exitCode: 137 });
  });

  it('passes on binary output whole', async () => {
    expect((await server.change(`printf 'a\\0'; sleep 0.1; printf 'b\\0'`)).stdout).to.equal('a\0b\0');
  });

  it("does not show its text in its supervisor's command line, where pkill -f would find it", async () => {
    expect((await server.change('grep -c needle /proc/$PPID/cmdline')).stdout).to.equal('0\n');
  });

  it('returns while a background child holds its output, and that child can go on printing', async () => {
    const child = `until [ -e ${T}/go ]; do sleep 0.05; done; seq 100000 && touch ${T}/done`;
    expect(await server.change(`(${child}) & echo ok`)).to.include({ stdout: 'ok\n', exitCode: 0 });
    await server.change(`touch ${T}/go`);
    await eventually(() => existsSync(`${T}/done`));
  });

  it('is never ended by the output cap', async () => {
    const result = await server.change(`seq 3000000; echo last words >&2; touch ${T}/done`);
    expect(result).to.include({ exitCode: 0, truncated: true, stderr: 'last words\n', outputBytes: 22_888_907 });
    expect(result.stdout).to.have.length(OUTPUT_CAP_BYTES);
    expect(existsSync(`${T}/done`)).to.equal(true);
  });

  it('streams its output as it is printed, with a character and a secret that were split between writes', async () => {
    const wait = `until [ -e ${T}/go ]; do sleep 0.05; done`;
    const id = await begin(`printf 'first\\n\\342\\202'; ${wait}; printf '\\254 API_TOKEN=ab'; sleep 0.1; echo cd`);
    expect(server.liveOutputOf(id)).to.equal('first\n');
    await server.change(`touch ${T}/go`);
    const { stdout } = await server.resultOf(id);
    expect(stdout).to.equal('first\n€ API_TOKEN=[REDACTED:secret]\n').and.to.equal(server.liveOutputOf(id));
  });

  it('shows a secret whole when a person runs it themselves', async () => {
    const { stdout } = await server.change('echo API_TOKEN=abcd', { secret: true, skipRedaction: true });
    expect(stdout).to.equal('API_TOKEN=abcd\n');
  });

  it('is cancelled with everything it started, by TERM first', async () => {
    const id = await begin(`trap 'echo tidied; exit 1' TERM; timeout 100 sleep 100 & echo $!; wait; touch ${T}/late`);
    const pid = server.liveOutputOf(id);
    server.send({ cancelExecutionId: id });
    expect(await server.resultOf(id)).to.include({ cancelled: true, timedOut: false, stdout: `${pid}tidied\n` });
    expect(isRunning(pid)).to.equal(false);
    expect(existsSync(`${T}/late`)).to.equal(false);
  });

  it('is killed at the time limit if it ignores TERM', async () => {
    const result = await server.change(`trap '' TERM; sleep 100 & echo $!; wait`, { timeoutSecs: 1 });
    expect(result).to.include({ exitCode: 124, timedOut: true });
    expect(isRunning(result.stdout)).to.equal(false);
  });

  it('never starts if its cancel came first', async () => {
    server.send({ cancelExecutionId: 'overtaken' });
    expect(await server.change(`touch ${T}/made`, { executionId: 'overtaken' })).to.include({ cancelled: true });
    await server.change('true');
    expect(existsSync(`${T}/made`)).to.equal(false);
  });

  it('is refused when the machine runs too many', async () => {
    const ids = Array.from({ length: MAX_RUNNING }, () => server.begin('sleep 100'));
    const { refusal } = await server.change('true');
    expect(refusal.code).to.equal('machine.busy');
    expect(refusal.message).to.contain('ask for approval again');
    expect((await server.read('true')).refusal.message).to.contain('Try again');
    for (const id of ids) server.send({ cancelExecutionId: id });
    await Promise.all(ids.map((id) => server.resultOf(id)));
    expect(await server.change('true')).to.include({ exitCode: 0 });
  });

  describe('with a guard', () => {
    const summary = ({ guardSteps }) => guardSteps.map(({ kind, passed }) => `${kind.split('_').at(-1)} ${passed}`);

    it('is kept when its check passes on a later attempt', async () => {
      const check = `[ -e ${T}/tried ] || { touch ${T}/tried; false; }`;
      const guard = { check, rollback: `rm ${T}/new`, requireConnection: true };
      const result = await server.change(`touch ${T}/new`, { guard });
      expect(summary(result)).to.deep.equal(['CHECK true', 'CONNECTION true']);
      expect(result.guardSteps[0].attempts).to.equal(2);
      expect(existsSync(`${T}/new`)).to.equal(true);
    });

    it('is rolled back once when its check never passes, even if the change itself failed', async () => {
      const guard = { check: 'echo bad DB_PASSWORD=x1 >&2; exit 2', rollback: `echo back >> ${T}/log`, checkSecs: 1 };
      const result = await server.change(`echo change >> ${T}/log; exit 5`, { guard });
      expect(summary(result)).to.deep.equal(['CHECK false', 'ROLLBACK true']);
      expect(result.exitCode).to.equal(5);
      expect(result.guardSteps[0]).to.include({ exitCode: 2, output: 'bad DB_PASSWORD=[REDACTED:secret]\n' });
      expect(readFileSync(`${T}/log`, 'utf8')).to.equal('change\nback\n');
    });

    it('reports a rollback that fails', async () => {
      const result = await server.change('true', { guard: { check: 'false', rollback: 'exit 9', checkSecs: 1 } });
      expect(result.guardSteps[1]).to.include({ passed: false, exitCode: 9 });
    });

    it('is neither checked nor rolled back if it is an edit that wrote nothing', async () => {
      writeFileSync(`${T}/file`, 'a\n');
      const plan = {
        path: `${T}/file`,
        sha256: '0'.repeat(64),
        firstLine: 1,
        oldLines: 'a\n',
        newLines: 'b\n',
        sudo: false,
      };
      const guard = { check: 'false', rollback: buildUndoCommand(plan), checkSecs: 1 };
      const result = await server.change(buildEditCommand(plan), { guard });
      expect([result.cause, result.guardSteps]).to.deep.equal(['edit.file_changed', []]);
    });

    it('starts no rollback after a cancel', async () => {
      const guard = { check: `touch ${T}/checked; false`, rollback: `touch ${T}/back`, checkSecs: 100 };
      const id = server.begin('true', { approved: true, guard });
      await eventually(() => existsSync(`${T}/checked`));
      server.send({ cancelExecutionId: id });
      expect(summary(await server.resultOf(id))).to.deep.equal(['CHECK false']);
      expect(existsSync(`${T}/back`)).to.equal(false);
    });
  });
});
