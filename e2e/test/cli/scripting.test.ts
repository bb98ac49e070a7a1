import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { eventually } from '../../src/eventually.ts';
import { sharedMesh } from '../../src/mesh.ts';
import { runNyx } from '../../src/runCommand.ts';
import { temporaryFolder } from '../../src/temporaryFolder.ts';

describe("nyx's scripting contract", () => {
  const folder = temporaryFolder();
  let mesh, organization, owner;
  const json = async (...args) => (await owner.nyx(['--json', ...args])).json;

  before(async () => {
    mesh = await sharedMesh();
    organization = await mesh.newOrganization();
    owner = organization.owner;
    await organization.addMachine({ name: 'web-1', labels: { role: 'web' } });
  });

  it('passes on output and the exit code as ssh does', async () => {
    writeFileSync(join(folder, 'a'), 'привет\n');
    const result = await owner.nyx(['exec', 'WEB-1', '--', 'cat', join(folder, 'a'), join(folder, 'none')]);
    expect(result).to.include({ exitCode: 1, stdout: 'привет\n' });
    expect(result.stderr).to.include('No such file');
    expect(await json('exec', 'web-1', '--', 'echo', '--json')).to.include({ exitCode: 0, stdout: '--json\n' });
  });

  it('returns what a command printed before its time limit, and says so', async () => {
    const result = await json('exec', 'web-1', '--timeout', '1', '--', 'tail', '-f', join(folder, 'a'));
    expect(result).to.include({ stdout: 'привет\n', timedOut: true });
  });

  it('asks, approves, fetches the token and runs once', async () => {
    const command = ['--', `echo x >> ${folder}/n`];
    const refused = await owner.nyx(['--json', 'exec', 'web-1', ...command]);
    expect([refused.exitCode, refused.json.error.code]).to.deep.equal([255, 'approval.required']);
    expect(refused.json.error.message).to.include('--channel');
    const { id } = await json('approval', 'request', 'web-1', '--channel', 'general', '--reason', 'R', ...command);
    await json('approval', 'approve', id);
    const { token } = await json('approval', 'token', id);
    expect(await json('exec', 'web-1', '--token', token, ...command)).to.include({ exitCode: 0 });
    expect((await json('exec', 'web-1', '--token', token, ...command)).error.code).to.equal('approval.used');
    expect(readFileSync(join(folder, 'n'), 'utf8')).to.equal('x\n');
  });

  it('posts a card and waits, when exec is given a channel', async () => {
    const running = owner.nyx(['exec', 'web-1', '-c', 'general', '--', `sh -c 'echo done; exit 7'`]);
    const card = await eventually(async () => (await json('approval', 'list')).approvals[0] ?? false);
    await json('approval', 'approve', card.id);
    expect(await running).to.include({ exitCode: 7, stdout: 'done\n' });
  });

  it('fails, in place of printing nothing, when a repeat finds the output of a secret gone', async () => {
    writeFileSync(join(folder, '.env'), 'COLOUR=teal\n');
    const command = ['--', 'cat', join(folder, '.env')];
    const { id } = await json('approval', 'request', 'web-1', '-c', 'general', '-r', 'R', ...command);
    await json('approval', 'approve', id);
    const { token } = await json('approval', 'token', id);
    const read = () => owner.nyx(['exec', 'web-1', '--token', token, '--request-id', id, ...command]);
    expect(await read()).to.include({ exitCode: 0, stdout: 'COLOUR=teal\n' });
    const repeat = await read();
    expect(repeat).to.include({ exitCode: 255, stdout: '' });
    expect(repeat.stderr).to.include('exec.output_gone');
  });

  it('filters the audit log by a key and by a machine, also once they are revoked', async () => {
    const { id: machineId } = await organization.addMachine({ name: 'old-1' });
    const { apiKey, token } = await json('key', 'create', 'ci', '--scopes', 'exec');
    await owner.nyx(['exec', 'old-1', '--', 'uname'], { env: { NYX_TOKEN: token, NYX_SERVER: mesh.server } });
    const ran = async (...filter) =>
      (await json('audit', 'list', '--action', 'agent.cmd_exec', ...filter)).events.map((event) => event.machineId);
    await eventually(async () => expect(await ran('--actor', 'ci')).to.deep.equal([machineId]));
    await Promise.all([json('key', 'revoke', 'ci'), json('machine', 'revoke', 'old-1')]);
    expect(await ran('--actor', apiKey.id, '--machine', 'old-1')).to.deep.equal([machineId]);
  });

  it('runs /run with no worker and no model', async () => {
    await json('channel', 'send', 'general', '/run uname');
    await eventually(async () => (await owner.nyx(['channel', 'history', 'general'])).stdout.includes(': Linux'));
  });

  it('invites, and logs in with the code to a private profile', async () => {
    const { code, url } = await json('operator', 'invite', ' DBA@example.com', '--categories', 'DB, network');
    expect(url).to.include(code);
    const profile = join(folder, 'dba.json');
    const login = ['--json', 'login', '--server', mesh.server, '--invite', code, '--password-stdin'];
    const operator = (await runNyx(profile, login, { input: 'a long password\r\n' })).json;
    expect(operator.email).to.equal('dba@example.com');
    expect(operator.categories).to.have.members(['db', 'network']);
    expect(statSync(profile).mode & 0o777).to.equal(0o600);

    writeFileSync(profile, `\uFEFF${readFileSync(profile, 'utf8').replaceAll('\n', '\r\n')}`);
    const { machines } = (await runNyx(profile, ['machine', 'list', '--json'])).json;
    expect(machines.map(({ name, online }) => [name, online])).to.deep.equal([['web-1', true]]);
  });

  it('makes and controls channels and workers', async () => {
    expect(await json('worker', 'create', 'dba', '--memory-scope', 'channel')).to.include({
      memoryScope: 'MEMORY_SCOPE_CHANNEL',
    });
    expect(await json('channel', 'create', 'базы')).to.include({ name: 'базы' });
    await json('channel', 'add-worker', 'базы', 'dba');
    expect((await json('channel', 'pause', 'базы')).workers[0]).to.include({ name: 'dba', paused: true });
    expect((await json('channel', 'resume', 'базы')).workers[0].paused).to.equal(false);
    expect(await json('worker', 'stop', 'dba')).to.include({ desiredState: 'DESIRED_STATE_STOPPED' });
  });

  it('answers each line of policy check in step, a bad line included', async () => {
    const input = '\uFEFF{"command":"df -h"}\r\n\r\nnot json\r\n{"command":"iptables -F"}';
    const { stdout, stderr } = await owner.nyx(['policy', 'check', '--jsonl'], { input: `${input}\n[]` });
    expect(stderr).to.include('The first bad line is line 3.');
    const [read, bad, change] = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(read.verdict).to.equal('auto');
    expect(bad.error.message).to.include('Line 3');
    expect(change).to.deep.include({ verdict: 'approval', categories: ['network'] });
  });

  it('fails in JSON, whatever the cause', async () => {
    const failures = await Promise.all([
      owner.nyx(['--json', 'channel', 'history', 'nowhere']),
      owner.nyx(['--json', 'channel', 'frobnicate']),
      owner.nyx(['--json', 'policy', 'check']),
      owner.nyx(['--json', 'exec', 'web-1', 'df', '-h']),
      runNyx(join(folder, 'missing.json'), ['--json', 'machine', 'list']),
    ]);
    expect(failures.map(({ exitCode, json }) => [exitCode, json.error.code])).to.deep.equal([
      [1, 'channel.not_found'],
      [2, 'cli.usage'],
      [2, 'cli.usage'],
      [2, 'cli.usage'],
      [1, 'cli.no_profile'],
    ]);
  });

  for (const [command, expected] of Object.entries({
    'machine show web-1': 'role=web',
    'fleet read role=web -- uname': '1 succeeded',
    'execution list': 'uname',
    'operator list': 'dba@example.com',
    'preset list': 'built in',
    'memory notes dba': 'None.',
    'policy show': 'target',
    'account sessions': 'this one',
    'machine enrol --labels role=db': 'curl',
    '__complete approval': 'approve',
    doctor: 'ok    svc-audit',
  })) {
    it(`prints nyx ${command} for a person`, async () => {
      const { exitCode, stdout, stderr } = await owner.nyx(command.split(' '));
      expect(stdout, stderr).to.include(expected);
      expect(exitCode, stdout).to.equal(0);
    });
  }
});
