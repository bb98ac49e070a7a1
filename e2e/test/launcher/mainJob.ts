import { randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@nythronix/e2e/eventually';
import { runCommand } from '@nythronix/e2e/scriptedModel';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';

export async function historyOf(owner, channel = 'general') {
  const { messages } = await owner.client(ChannelServiceDefinition).listMessages({ channel, pageSize: 500 });
  return messages.map(({ text }) => text);
}

export function pendingCard(owner, command) {
  return eventually(async () => {
    const { approvals } = await owner
      .client(ApprovalServiceDefinition)
      .listApprovals({ state: 'APPROVAL_STATE_PENDING' });
    return approvals.find((approval) => approval.command === command) ?? false;
  });
}

/** Asks in `general`, lets the worker read, approves its change, and checks the result. Returns the worker's answer. */
export async function doMainJob(owner, model, machine = 'local', folder = temporaryFolder()) {
  const file = join(folder, 'old.log');
  writeFileSync(file, 'old');
  const answer = `I removed ${file}.`;
  model.script(runCommand(machine, 'df -h'), runCommand(machine, `rm ${file}`, 'It fills the disk.'), answer);

  const question = { requestId: randomUUID(), channel: 'general', text: 'Why is the disk full?' };
  await owner.client(ChannelServiceDefinition).sendMessage(question);
  const card = await pendingCard(owner, `rm ${file}`);
  expect(JSON.stringify(model.requests.at(-1).toolResults)).to.contain('Filesystem');
  expect(existsSync(file)).to.equal(true);

  await owner.client(ApprovalServiceDefinition).decideApproval({ approvalId: card.id, approve: true });
  await eventually(async () => expect(await historyOf(owner)).to.include(answer));
  expect(existsSync(file)).to.equal(false);
  await eventually(async () => {
    const { events } = await owner.client(AuditServiceDefinition).listEvents({});
    expect(events.map(({ action }) => action)).to.include.members(['chat.approval.decided', 'agent.cmd_exec']);
  });
  return answer;
}
