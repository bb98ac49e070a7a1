import { randomUUID } from 'node:crypto';
import { eventually } from '@nythronix/e2e/eventually';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { callTool, runCommand } from '@nythronix/e2e/scriptedModel';
import { cardCountOf } from '@nythronix/e2e/TestChannel';
import { ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { ExecServiceDefinition } from '@nythronix/proto/exec';
import { expect } from 'chai';
import { channelWith, echo, pathFor, read } from './support.ts';

describe('what people and the model are told of a change', () => {
  let organization, owner, model, channel;

  before(async () => {
    organization = await (await sharedMesh()).newOrganization();
    ({ owner, model } = organization);
    await Promise.all([
      ...['web-1', 'web-2'].map((name) => organization.addMachine({ name, labels: { role: 'web' } })),
      organization.addWorker({ name: 'ops' }),
    ]);
  });
  beforeEach(async () => {
    model.reset();
    channel = await channelWith(organization, 'ops');
  });

  const cards = () => owner.client(ApprovalServiceDefinition);
  const described = async () =>
    (await owner.client(ChannelServiceDefinition).getChannel({ channel: channel.id })).channel;
  const request = async (plan) => {
    const asked = { requestId: randomUUID(), machine: 'web-1', reason: 'A test.', channelId: channel.id, ...plan };
    return (await owner.client(ExecServiceDefinition).requestApproval(asked)).approval;
  };
  async function approve(call) {
    model.script(call, echo);
    const taskId = await channel.send('Mend it.');
    const card = await channel.nextCard();
    await channel.approve(card);
    return { taskId, card };
  }

  it('says that the change is still in place after a failed rollback', async () => {
    const guard = { check: 'false', check_secs: 1, rollback: 'false' };
    const command = `touch ${pathFor()}`;
    const { taskId } = await approve(callTool('run_command', { machine: 'web-1', command, reason: 'R', ...guard }));

    const { answer, task, messages } = await channel.ending(taskId);

    expect(answer).to.include('the change is still in place').and.not.include('was rolled back');
    expect(task.changes[0].verdict).to.equal('VERDICT_ROLLBACK_FAILED');
    expect(messages.at(-1).text).to.include('(rollback failed)');
  });

  it('has nyx exec exit with 255 after a rollback', async () => {
    const command = `touch ${pathFor()}`;
    const card = await request({ command, guard: { check: 'false', checkSecs: 1, rollback: 'true' } });
    await channel.approve(card);
    const { token } = await cards().getToken({ approvalId: card.id });

    const { exitCode, json } = await owner.nyx(['--json', 'exec', 'web-1', '--token', token, '--', command]);

    expect([exitCode, json.verdict]).to.deep.equal([255, 'VERDICT_ROLLED_BACK']);
  });

  it("skips a reply's later changes after a rejection, across a restart, and still runs its reads", async () => {
    const [edited, reloaded] = [pathFor('old\n'), pathFor()];
    const calls = [
      callTool('edit_file', { machine: 'web-1', path: edited, old_text: 'old', new_text: 'new', reason: 'R' }),
      runCommand('web-1', 'vmstat 1 3'),
      runCommand('web-1', `touch ${reloaded}`),
    ];
    model.script({ calls: calls.flatMap((turn) => turn.calls) }, 'Left alone.');
    const taskId = await channel.send('Mend it.');
    await channel.reject(await channel.nextCard(), 'Not that value.');
    await eventually(async () => (await channel.messages()).some(({ text }) => text.includes('vmstat')));
    await channel.control('CONTROL_RESTART');

    const { messages } = await channel.ending(taskId);

    const [rejected, looked, skipped] = model.requests.at(-1).toolResults;
    expect(rejected).to.include('Not that value.');
    expect(looked).to.include('Exit code 0.');
    expect(skipped).to.include('Skipped, and nothing ran');
    expect([cardCountOf(messages), read(reloaded)]).to.deep.equal([1, undefined]);
  });

  it('keeps the card of a rollout that halted approved', async () => {
    const path = pathFor();
    const { taskId, card } = await approve(runCommand('role=web', `touch ${path}; false`));
    expect((await channel.ending(taskId)).answer).to.include('HALTED');

    const closed = await eventually(async () => {
      const { approval } = await cards().getApproval({ approvalId: card.id });
      return approval.withdrawalReason !== '' && approval;
    });

    expect(closed.state).to.equal('APPROVAL_STATE_APPROVED');
  });

  it('removes a worker during its change only when told to, and ends its task once, naming who', async () => {
    const { taskId } = await approve(runCommand('web-1', `touch ${pathFor()}; sleep 41`));
    await eventually(async () => (await described()).workers[0].runningChange);
    const remove = ['--json', 'channel', 'remove-worker', channel.id, 'ops'];

    expect((await owner.nyx(remove)).json.error.code).to.equal('channel.change_running');
    await owner.nyx([...remove, '--yes']);

    const { name } = owner.principal;
    const ends = (await channel.ending(taskId)).messages.filter(({ task }) => task);
    expect(ends).to.have.length(1);
    expect(ends[0].text).to.include(`${name} stopped the task`).and.include(`(cancelled by ${name})`);
  });

  for (const where of ['web-1', 'role=web']) {
    it(`stops a /run on ${where}, which the channel warns of`, async () => {
      await channel.send(`/run @${where} touch ${pathFor()}; sleep 41`);
      await channel.approve(await channel.nextCard());
      await eventually(async () => (await described()).runningChange);

      await channel.control('CONTROL_STOP');

      await eventually(async () => !(await described()).runningChange);
      expect((await channel.messages()).at(-1).text).to.include(owner.principal.name);
    });
  }

  it('edits the command, reason, check and rollback, and names the editor', async () => {
    const card = await request({ command: 'truncate -s 0 /nonexistent', guard: { check: 'a', rollback: 'b' } });
    const edit = ['--json', 'approval', 'edit', card.id, '-r', 'Better.', '--check', 'true', '--rollback', ''];

    const { json } = await owner.nyx([...edit, '--', 'touch /nonexistent']);

    expect(json).to.include({ command: 'touch /nonexistent', reason: 'Better.' });
    expect([json.guard.check, json.guard.rollback ?? '']).to.deep.equal(['true', '']);
    expect(json.editedBy.name).to.equal(owner.principal.name);
  });

  it('says before and after that the machine was revoked', async () => {
    await organization.addMachine({ name: 'gone' });
    model.script(runCommand('gone', `touch ${pathFor()}`), echo);
    const taskId = await channel.send('Mend it.');
    const card = await channel.nextCard();
    await owner.nyx(['machine', 'revoke', 'gone']);
    expect((await owner.nyx(['approval', 'show', card.id])).stdout).to.include('Revoked: gone.');

    await channel.approve(card);

    expect((await channel.ending(taskId)).answer).to.include('gone was revoked');
    await eventually(async () => {
      const traces = (await channel.messages()).filter(({ execution }) => execution?.approvalId === card.id);
      expect(traces.at(-1).execution).to.include({ verdict: 'VERDICT_NOT_STARTED', cause: 'machine.revoked' });
    });
  });
});
