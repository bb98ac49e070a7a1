import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { rejectionOf } from '@nythronix/e2e/rejectionOf';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { servicePrincipal } from '@nythronix/kit/service/principal';
import { ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import { expect } from 'chai';
import { Desk, linesIn } from './support/Desk.ts';
import { enrol, ManualLink } from './support/ManualLink.ts';

describe('the token rule', () => {
  let mesh: TestMesh, organization: TestOrganization, desk: Desk, other: ManualLink;
  let file: string, command: string;
  const codeOf = async (call: Promise<unknown>) => (await rejectionOf(call)).code;

  before(async () => {
    mesh = await sharedMesh();
    organization = await mesh.newOrganization();
    desk = new Desk(organization);
    await organization.addMachine({ name: 'web' });
    other = await ManualLink.open(mesh, await enrol(mesh, organization, 'db'));
  });
  beforeEach(() => {
    file = join(temporaryFolder(), 'ran');
    command = `echo x >> ${file}`;
  });

  it('runs an approved command once, and audits it with its approval', async () => {
    const token = await desk.token('web', command);
    const execution = await desk.exec('web', command, { token });
    expect(await codeOf(desk.exec('web', command, { token }))).to.equal('approval.used');

    expect(linesIn(file)).to.eql(['x']);
    const events = await desk.audited({ subjectId: execution.id }, 2);
    expect(events.map(({ action }) => action)).to.eql(['agent.cmd_exec', 'agent.cmd_finished']);
    expect(events[0]?.details).to.include({
      command,
      machine: 'web',
      approval_id: execution.approvalId,
      approved_by: organization.owner.principal.name,
      categories: 'filesystem',
    });
    expect(JSON.stringify(await desk.audited({})) + mesh.logs()).not.to.contain(token);
  });

  it('refuses each wrong attempt with its own code, audits it, and leaves the token unspent', async () => {
    const token = await desk.token('web', command, { timeoutSecs: 30 });
    const colleague = new Desk(organization, await organization.invite());
    const stranger = await mesh.newOrganization();
    const strangersMachine = await ManualLink.open(mesh, await enrol(mesh, stranger, 'web'));
    const since = new Date();

    expect({
      missing: await codeOf(desk.exec('web', command)),
      madeUp: await codeOf(desk.exec('web', command, { token: 'yes' })),
      altered: await codeOf(desk.exec('web', command, { token: `${token}A` })),
      colleagues: await codeOf(colleague.exec('web', command, { token })),
      anotherTenants: await codeOf(new Desk(stranger).exec('web', command, { token })),
      oneByteMore: await codeOf(desk.exec('web', `${command} `, { token })),
      oneByteChanged: await codeOf(desk.exec('web', command.replace('x', 'y'), { token })),
      longerLimit: await codeOf(desk.exec('web', command, { token, timeoutSecs: 31 })),
      anotherAgent: await codeOf(desk.exec('db', command, { token })),
    }).to.eql({
      missing: 'approval.required',
      madeUp: 'approval.invalid',
      altered: 'approval.invalid',
      colleagues: 'approval.invalid',
      anotherTenants: 'approval.invalid',
      oneByteMore: 'approval.command_mismatch',
      oneByteChanged: 'approval.command_mismatch',
      longerLimit: 'approval.command_mismatch',
      anotherAgent: 'approval.agent_mismatch',
    });
    expect([...linesIn(file), ...other.starts, ...strangersMachine.starts]).to.be.empty;
    expect(await desk.audited({ action: 'agent.cmd_refused', since }, 7)).to.have.length(7);
    expect(await desk.audited({ action: 'agent.cmd_needs_approval', since })).to.have.length(1);

    await desk.exec('web', command, { token: `${token}\n` });
    expect(linesIn(file)).to.eql(['x']);
  });

  it('refuses an expired token', async () => {
    const card = await desk.card({ machine: 'web', command });
    await desk.approve(card);
    await mesh.sql('UPDATE approval_grants SET expire_time = expire_time - INTERVAL 10 MINUTE WHERE approval_id = ?', [
      card.id,
    ]);
    expect(await codeOf(desk.exec('web', command, { token: await desk.tokenOf(card) }))).to.equal('approval.expired');
    expect(linesIn(file)).to.be.empty;
  });

  it("starts a token's ten minutes at approval, however long the card waited", async () => {
    const card = await desk.card({ machine: 'web', command });
    await mesh.sql('UPDATE approval_approvals SET live_until = live_until - INTERVAL 1 HOUR WHERE id = ?', [card.id]);
    const approvedAtMs = Date.now();
    await desk.approve(card);
    const { token, expireTime } = await desk.approvals.getToken({ approvalId: card.id });
    expect(Number(expireTime)).to.be.within(approvedAtMs + 600_000, Date.now() + 600_000);
    await desk.exec('web', command, { token });
    expect(linesIn(file)).to.eql(['x']);
  });

  it('runs the command once for 50 simultaneous redemptions', async () => {
    const token = await desk.token('web', command);
    const ends = await Promise.all(
      Array.from({ length: 50 }, () =>
        desk.exec('web', command, { token }).then(
          () => 'ran',
          ({ code }) => code,
        ),
      ),
    );
    expect(ends.sort((a, b) => a.localeCompare(b))).to.eql([...Array(49).fill('approval.used'), 'ran']);
    expect(linesIn(file)).to.eql(['x']);
  });

  it('gives every repeat of a request the first execution, and refuses one that differs', async () => {
    const request = { requestId: randomUUID(), token: await desk.token('web', command) };
    const twins = await Promise.all(Array.from({ length: 10 }, () => desk.exec('web', command, request)));
    const late = await desk.exec('web', command, { ...request, token: '' });

    expect(new Set([...twins, late].map(({ id, state }) => `${id} ${state}`))).to.eql(
      new Set([`${late.id} EXECUTION_STATE_FINISHED`]),
    );
    expect(linesIn(file)).to.eql(['x']);
    expect(await codeOf(desk.exec('web', 'uptime', { requestId: request.requestId }))).to.equal('request.id_reused');
  });

  it('posts one card for a request delivered three times', async () => {
    const request = { requestId: randomUUID(), machine: 'web', command };
    const cards = await Promise.all([desk.card(request), desk.card(request), desk.card(request)]);
    expect(new Set(cards.map(({ id }) => id)).size).to.equal(1);
    await desk.entry(({ approval }) => approval?.command === command);
    expect((await desk.entries()).filter(({ approval }) => approval?.command === command)).to.have.length(1);
  });

  it('does not spend the token on a machine that is offline', async () => {
    const machine = await enrol(mesh, organization, 'away');
    const request = { requestId: randomUUID(), token: await desk.token('away', command) };
    expect(await codeOf(desk.exec('away', command, request))).to.equal('machine.offline');
    const [refusal] = await desk.audited({ action: 'agent.cmd_refused', machineId: machine.principal.id });
    expect(refusal?.details).to.include({ code: 'machine.offline', machine: 'away', command });
    const { execution } = await desk.entry((entry) => entry.execution?.machineName === 'away');
    expect(execution).to.include({ verdict: 'VERDICT_NOT_STARTED', cause: 'machine.offline' });

    const link = await ManualLink.open(mesh, machine);
    const running = desk.exec('away', command, request);
    await link.finish((await link.start()).executionId);
    expect(await running).to.include({ state: 'EXECUTION_STATE_FINISHED' });
  });

  it('refuses a token that was spent for an interrupted request, once it has expired', async () => {
    const card = await desk.card({ machine: 'web', command });
    await desk.approve(card);
    const { requester, targets } = card;
    const request = { token: await desk.tokenOf(card), executionId: randomUUID(), requester, command };
    const internal = mesh.internal(ApprovalInternalServiceDefinition, servicePrincipal('test', organization.id));
    const redeem = () => internal.redeemToken({ ...request, machineId: targets[0]?.machineId });
    await redeem();
    expect((await redeem()).approval?.id).to.equal(card.id);
    await mesh.sql('UPDATE approval_grants SET expire_time = expire_time - INTERVAL 10 MINUTE WHERE approval_id = ?', [
      card.id,
    ]);
    expect(await codeOf(redeem())).to.equal('approval.expired');
  });

  it('refuses a change whose rollback was denied after its approval, and leaves the token unspent', async () => {
    const guard = { check: 'true', rollback: `rm ${file}`, checkSecs: 1, requireConnection: false };
    const token = await desk.token('web', command, { guard });
    await desk.tune({ deniedCommands: [guard.rollback] });
    expect(await codeOf(desk.exec('web', command, { token }))).to.equal('policy.denied');
    await desk.tune({});
    await desk.exec('web', command, { token });
    expect(linesIn(file)).to.eql(['x']);
  });

  it('refuses a command that was denied after its approval', async () => {
    const touch = `touch ${file}`;
    const token = await desk.token('web', touch);
    await desk.tune({ deniedCommands: [touch] });
    expect(await codeOf(desk.exec('web', touch, { token }))).to.equal('policy.denied');
  });
});
