import { randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { eventually } from '@nythronix/e2e/eventually';
import { ManualWorker } from '@nythronix/e2e/ManualWorker';
import { startMesh } from '@nythronix/e2e/mesh';
import { rejectionOf } from '@nythronix/e2e/rejectionOf';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import type { Principal } from '@nythronix/kit/service/principal';
import { ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { ChannelServiceDefinition, WorkerServiceDefinition, WorkerSettings } from '@nythronix/proto/chat';
import { ExecServiceDefinition, MachineServiceDefinition, type RequestApprovalRequest } from '@nythronix/proto/exec';
import { WorkerCredentialServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { Desk, stdoutOf } from './support/Desk.ts';
import { enrol, ManualLink } from './support/ManualLink.ts';
import { whileHeld } from './support/whileHeld.ts';

describe('a worker at the gate', () => {
  let mesh: TestMesh, organization: TestOrganization, desk: Desk, db: ManualLink;
  let worker: ManualWorker, principal: Principal, taskId: string, folder: string;

  const service = () => mesh.internal(ExecServiceDefinition, principal);
  const workers = () => organization.owner.client(WorkerServiceDefinition);
  const exec = async (machine: string, command: string, token = '') =>
    (await service().exec({ requestId: randomUUID(), machine, command, token, taskId })).execution!;
  const stop = () =>
    organization.owner
      .client(ChannelServiceDefinition)
      .controlChannel({ channel: desk.channelId, control: 'CONTROL_STOP' });

  async function ask(plan: Partial<RequestApprovalRequest>) {
    return (await service().requestApproval({ requestId: randomUUID(), reason: 'A test.', taskId, ...plan })).approval!;
  }

  async function approved(plan: Partial<RequestApprovalRequest>) {
    const card = await ask(plan);
    await desk.approve(card);
    return { card, ...(await mesh.internal(ApprovalServiceDefinition, principal).getToken({ approvalId: card.id })) };
  }

  before(async () => {
    mesh = await startMesh({ without: ['supervisor', 'svc-memory'] });
    organization = await mesh.newOrganization();
    desk = new Desk(organization);
    await organization.addMachine({ name: 'web', labels: { role: 'web' } });
    db = await ManualLink.open(mesh, await enrol(mesh, organization, 'db', { role: 'db' }));
  });
  beforeEach(async () => {
    folder = temporaryFolder();
    const settings = WorkerSettings.create({ machineSelector: 'role=web' });
    worker = await ManualWorker.create(mesh, organization, { channels: [organization.general], settings });
    const { id, name, epoch } = (await workers().getWorker({ worker: worker.id })).worker!;
    principal = { kind: 'ACTOR_KIND_WORKER', id, name, epoch, organizationId: organization.id };
    taskId = (await worker.ask(organization.general)).id;
  });

  it('cannot decide an approval with its credential, not even its own', async () => {
    const card = await ask({ machine: 'web', command: `touch ${folder}/a` });
    const credentials = mesh.connect(mesh.layout.secrets.supervisorToken).client(WorkerCredentialServiceDefinition);
    const request = { organizationId: organization.id, workerId: worker.id, currentEpoch: principal.epoch };
    const approvals = mesh
      .connect((await credentials.issueWorkerCredential(request)).credential)
      .client(ApprovalServiceDefinition);

    expect(await rejectionOf(approvals.decideApproval({ approvalId: card.id, approve: true }))).to.include({
      code: 'auth.forbidden',
    });
    expect((await approvals.getApproval({ approvalId: card.id })).approval).to.include({
      state: 'APPROVAL_STATE_PENDING',
    });
    expect(await rejectionOf(exec('web', 'uptime'))).to.include({ code: 'task.not_live' });
  });

  it("takes its channel and the people who asked from its task, and sees only that task's executions", async () => {
    const elsewhere = await organization.addChannel();
    const card = await ask({ machine: 'web', command: `touch ${folder}/a`, channelId: elsewhere.id });
    expect([card.channelId, card.askedBy.map(({ id }) => id)]).to.eql([desk.channelId, [organization.owner.id]]);

    const own = await exec('web', 'echo mine');
    await desk.entry(({ execution }) => execution?.id === own.id && execution.taskId === taskId);
    expect(stdoutOf((await service().getExecution({ executionId: own.id, taskId })).execution)).to.equal('mine\n');
    const { id: executionId } = await desk.exec('web', 'echo theirs');
    expect(await rejectionOf(service().getExecution({ executionId, taskId }))).to.include({ code: 'exec.not_found' });
    taskId = '';
    expect(await rejectionOf(exec('web', 'uptime'))).to.include({ code: 'request.invalid' });
  });

  it('sees and reaches only the machines of its selector', async () => {
    const { machines } = await mesh.internal(MachineServiceDefinition, principal).listMachines({});
    const { fleetRun } = await service().execFleet({
      requestId: randomUUID(),
      selector: '*',
      command: 'uptime',
      taskId,
    });
    const { targets } = await ask({ selector: '*', command: `touch ${folder}/a` });

    expect([
      machines.map(({ name }) => name),
      fleetRun?.groups[0]?.machineNames,
      targets.map((t) => t.machineName),
    ]).to.eql([['web'], ['web'], ['web']]);
    expect(await rejectionOf(exec('db', 'uptime'))).to.include({ code: 'machine.not_found' });
    expect(await rejectionOf(ask({ machine: 'db', command: `touch ${folder}/a` }))).to.include({
      code: 'machine.not_found',
    });
    expect(db.starts).to.be.empty;
  });

  it("gets a secret's output only redacted", async () => {
    writeFileSync(`${folder}/.env`, 'PORT=80\nDB_PASSWORD=correct-horse-battery\n');
    const command = `cat ${folder}/.env`;
    const execution = await exec('web', command, (await approved({ machine: 'web', command })).token);
    expect(stdoutOf(execution)).to.contain('PORT=80').and.not.to.contain('correct-horse');
    expect(stdoutOf(await desk.get(execution))).to.equal('');
  });

  for (const [action, interrupt] of [
    ['its task is stopped', stop],
    [
      'it is stopped itself',
      () => workers().setDesiredState({ worker: worker.id, desiredState: 'DESIRED_STATE_STOPPED' }),
    ],
  ] as const) {
    it(`runs nothing if ${action} while an approved dispatch is held`, async () => {
      const command = `touch ${folder}/a`;
      const { card, token } = await approved({ machine: 'web', command });
      const { code } = await whileHeld(mesh, card, () => rejectionOf(exec('web', command, token)), interrupt);

      expect(code).to.be.oneOf(['task.not_live', 'exec.cancelled', 'approval.invalid']);
      await desk.exec('web', 'uptime');
      expect(existsSync(`${folder}/a`)).to.equal(false);
    });
  }

  it('has its running command killed by Stop', async () => {
    const command = `touch ${folder}/begun; sleep 60; touch ${folder}/late`;
    const running = exec('web', command, (await approved({ machine: 'web', command })).token);
    await eventually(() => existsSync(`${folder}/begun`));
    await stop();
    expect((await running).outcome).to.include({ cancelled: true });
    expect(existsSync(`${folder}/late`)).to.equal(false);
  });

  it('has its rollout halted by Stop', async () => {
    const second = await ManualLink.open(mesh, await enrol(mesh, organization, 'web-2', { role: 'web' }));
    const card = await ask({ selector: 'role=web', command: `touch ${folder}/begun; sleep 60` });
    await desk.approve(card);
    await eventually(() => existsSync(`${folder}/begun`));
    await stop();
    expect(await desk.rolloutOf(card)).to.include({
      state: 'FLEET_RUN_STATE_HALTED',
      haltReason: `${organization.owner.principal.name} stopped it.`,
      failed: 1,
    });
    expect(second.starts).to.be.empty;
  });

  it('has a skill call gated, begun once, traced and audited', async () => {
    const skillCall = { server: 'tickets', tool: 'close', argumentsJson: '{"id":7}' };
    const { token } = await approved({ skillCall });
    const request = { requestId: randomUUID(), taskId, skillCall, token };
    const changed = { ...request, requestId: randomUUID(), skillCall: { ...skillCall, argumentsJson: '{"id":8}' } };
    expect(await rejectionOf(service().beginSkillCall(changed))).to.include({ code: 'approval.command_mismatch' });

    const [first, again] = [await service().beginSkillCall(request), await service().beginSkillCall(request)];
    expect([first.repeatedRequest, again.repeatedRequest]).to.eql([false, true]);
    const executionId = first.execution!.id;
    await service().finishSkillCall({ executionId, output: 'closed' });
    expect(stdoutOf((await service().finishSkillCall({ executionId, output: 'other' })).execution)).to.equal('closed');
    const events = await desk.audited({ subjectId: executionId }, 2);
    expect(events.map(({ action }) => action)).to.eql(['worker.skill_call', 'worker.skill_finished']);
    await desk.entry(({ execution }) => execution?.id === executionId && stdoutOf(execution) === 'closed');
  });

  it("cannot pass a skill's result off as a command's", async () => {
    const { id: executionId } = await exec('web', 'uptime');
    expect(await rejectionOf(service().finishSkillCall({ executionId, output: 'all well' }))).to.include({
      code: 'exec.not_found',
    });
  });
});
