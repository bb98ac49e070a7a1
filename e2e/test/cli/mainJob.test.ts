import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { eventually } from '../../src/eventually.ts';
import { sharedMesh } from '../../src/mesh.ts';
import { callTool, runCommand } from '../../src/scriptedModel.ts';
import { temporaryFolder } from '../../src/temporaryFolder.ts';
import { nyxInTerminal } from './terminal.ts';

describe('the main job, through nyx', () => {
  let organization, file;
  const nyx = async (...args) => (await organization.owner.nyx(['--json', ...args])).json;
  const history = async () => (await nyx('channel', 'history', 'general')).messages;
  const waitingCard = () => eventually(async () => (await nyx('approval', 'list')).approvals[0] ?? false);
  const endOfTask = ({ taskId }) =>
    eventually(async () => (await history()).find(({ task }) => task?.id === taskId)?.task ?? false);

  before(async () => {
    organization = await (await sharedMesh()).newOrganization();
    await Promise.all([organization.addMachine({ name: 'local' }), organization.addWorker()]);
  });
  beforeEach(() => {
    file = join(temporaryFolder(), 'old.log');
    writeFileSync(file, 'x');
  });

  it('reads unasked, changes once approved, reports back and audits', async () => {
    const { model } = organization;
    model.script(
      runCommand('local', 'df -h'),
      runCommand('local', `rm ${file}`, 'It fills the disk.'),
      'I deleted it.',
    );
    const question = await nyx('channel', 'send', 'general', 'Why is the disk full?');

    const card = await waitingCard();
    expect(card).to.deep.include({ command: `rm ${file}`, reason: 'It fills the disk.', categories: ['filesystem'] });
    expect(card.targets[0].machineName).to.equal('local');
    expect(model.requests.at(-1).last).to.include('Filesystem');
    expect(existsSync(file)).to.equal(true);

    await nyx('approval', 'approve', card.id);
    expect((await endOfTask(question)).changes.map(({ command }) => command)).to.deep.equal([`rm ${file}`]);
    expect(existsSync(file)).to.equal(false);
    const messages = await history();
    expect(messages.map(({ text }) => text)).to.include('I deleted it.');
    expect(messages.map(({ execution }) => execution?.command)).to.include('df -h');

    await eventually(async () => {
      const events = (await nyx('audit', 'list')).events.filter(({ details }) => details.approval_id === card.id);
      const actions = events.map(({ action }) => action);
      expect(actions).to.include('chat.approval.decided');
      expect(actions.filter((action) => action === 'agent.cmd_exec')).to.have.length(1);
    });
    expect(await nyx('audit', 'verify')).to.include({ whole: true });
  });

  it('runs nothing after a rejection, and tells the worker', async () => {
    organization.model.script(runCommand('local', `rm ${file}`), 'I left it.');
    const question = await nyx('channel', 'send', 'general', 'Clean up.');
    await nyx('approval', 'reject', (await waitingCard()).id, '--comment', 'We still need it.');
    expect((await endOfTask(question)).changes).to.deep.equal([]);
    expect(organization.model.requests.at(-1).last)
      .to.match(/rejected/i)
      .and.include('We still need it.');
    expect(existsSync(file)).to.equal(true);
  });

  it('shows the card that a task already waits on, when nyx ask steers it', async () => {
    organization.model.script(runCommand('local', `rm ${file}`), 'It is gone.');
    await nyx('channel', 'send', 'general', 'Clean up.');
    await waitingCard();
    const terminal = nyxInTerminal(organization.owner.profilePath, 'ask -w OPS /run/app.sock is missing too');
    await eventually(() => terminal.screen().includes('Approve? [y]es'));
    terminal.type('y\n');
    expect(await terminal.exitCode).to.equal(0);
    expect(existsSync(file)).to.equal(false);
  });

  it('fails nyx ask when its change was rolled back, whatever the worker says', async () => {
    const guard = { check: 'false', check_secs: 1, rollback: `touch ${file}` };
    const change = callTool('run_command', { machine: 'local', command: `rm ${file}`, reason: 'Space.', ...guard });
    organization.model.script(change, 'All went well.');
    const asking = organization.owner.nyx(['ask', 'Clean up.']);
    await nyx('approval', 'approve', (await waitingCard()).id);
    const { exitCode, stdout } = await asking;
    expect(stdout).to.include('All went well.').and.include('rolled back');
    expect(exitCode).to.equal(1);
  });

  it('fails when nyx ask names a worker that is not in the channel', async () => {
    await nyx('worker', 'create', 'dba');
    const answers = await Promise.all([
      nyx('ask', '-w', 'dba', 'Why?'),
      nyx('ask', '-w', 'opz', 'Why?'),
      nyx('ask', '/run/app.sock is missing, @dba'),
    ]);
    expect(answers.map(({ error }) => error.code)).to.deep.equal(Array(3).fill('worker.not_member'));
  });

  it('is done in one sitting with nyx ask, where output cannot repaint the prompt or type-ahead answer it', async () => {
    writeFileSync(file, 'before\x1b[2J\x1b[1A\rApprove? forged\x1b]0;title\x07\x9b2J\n');
    organization.model.script(runCommand('local', `cat ${file}`), runCommand('local', `rm ${file}`), 'It is gone.');
    const terminal = nyxInTerminal(organization.owner.profilePath, 'ask what fills the disk');
    terminal.type('y\n');
    await eventually(() => terminal.screen().includes('Approve? [y]es'));
    const [beforeCard] = terminal.screen().split('approval needed');
    expect(beforeCard).to.include('forged');
    expect(beforeCard.replaceAll('\r\n', '')).to.not.match(/\p{Cc}/u);
    expect((await waitingCard()).command).to.equal(`rm ${file}`);

    terminal.type('y\n');
    expect(await terminal.exitCode).to.equal(0);
    expect(terminal.screen()).to.include('It is gone.');
    expect(existsSync(file)).to.equal(false);
  });
});
