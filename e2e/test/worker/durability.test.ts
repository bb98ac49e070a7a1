import { writeFileSync } from 'node:fs';
import { eventually } from '@nythronix/e2e/eventually';
import { startMesh } from '@nythronix/e2e/mesh';
import { runCommand, type ScriptedModel } from '@nythronix/e2e/scriptedModel';
import { cardCountOf, type TestChannel } from '@nythronix/e2e/TestChannel';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestMachine, TestOrganization } from '@nythronix/e2e/TestOrganization';
import type { WorkerControls } from '@nythronix/e2e/unsupervisedWorker';
import { MachineServiceDefinition } from '@nythronix/proto/exec';
import { expect } from 'chai';
import { channelWith, echo, holdTurn, pathFor, read, withoutIds } from './support.ts';

describe("a worker's task", () => {
  let mesh: TestMesh;
  let organization: TestOrganization;
  let model: ScriptedModel;
  let worker: WorkerControls;
  let machine: TestMachine;
  let channel: TestChannel;

  before(async () => {
    mesh = await startMesh({ without: ['supervisor'] });
    organization = await mesh.newOrganization();
    model = organization.model;
    [machine, worker] = await Promise.all([organization.addMachine({ name: 'web-1' }), organization.addWorker()]);
  });
  beforeEach(async () => {
    model.reset();
    channel = await channelWith(organization, 'ops');
  });

  it('outlives a kill at every stage, with one card and one execution', async () => {
    const [path, gate] = [pathFor(''), pathFor()];
    const replace = () => worker.kill().then(() => worker.start());
    const change = runCommand('web-1', `echo x >> ${path}; until test -e ${gate}; do sleep 0.05; done; echo ended`);

    const thinking = holdTurn(model, 'Never heard.');
    model.script(change);
    const reporting = holdTurn(model, 'Never heard.');
    model.script(echo);
    const taskId = await channel.send('Add a line.');
    await thinking.asked;
    await replace();

    const card = await channel.nextCard();
    await replace();
    await channel.approve(card);

    await eventually(() => read(path) !== '');
    await replace();
    writeFileSync(gate, '');

    await reporting.asked;
    await replace();

    const { answer, task, messages } = await channel.ending(taskId);
    expect(withoutIds(answer)).to.equal('Approved.\nExit code 0.\nended');
    expect(read(path)).to.equal('x\n');
    expect(cardCountOf(messages)).to.equal(1);
    expect(task.changes).to.have.length(1);
    expect(model.requests).to.have.length(4);
  });

  it('is taken up in order after the worker was away', async () => {
    await worker.terminate();
    // Until its heartbeat goes stale, a later message may join the task that an earlier one made.
    const taskIds = [await channel.send('One'), await channel.send('Two'), await channel.send('Three')];
    await worker.start();
    await channel.ending(taskIds[2]);

    const heard = model.requests.flatMap(({ last }) => last.match(/One|Two|Three/g));
    expect(heard).to.deep.equal(['One', 'Two', 'Three']);
  });

  it("keeps its approval while the machine's agent restarts", async () => {
    const path = pathFor('');
    model.script(runCommand('web-1', `echo x >> ${path}`), echo);
    const taskId = await channel.send('Add a line.');
    const card = await channel.nextCard();
    await machine.process.terminate();
    await eventually(
      async () => !(await organization.owner.client(MachineServiceDefinition).listMachines({})).machines[0].online,
    );
    await channel.approve(card);
    await machine.process.start();

    expect((await channel.ending(taskId)).answer).to.include('Exit code 0.');
    expect(read(path)).to.equal('x\n');
  });

  it('outlives a kill of the control plane while its card waits', async () => {
    const path = pathFor('');
    model.script(runCommand('web-1', `echo x >> ${path}`), echo);
    const taskId = await channel.send('Add a line.');
    const card = await channel.nextCard();
    const names = ['gateway', 'svc-chat', 'svc-approval', 'svc-exec'];
    await Promise.all(names.map((name) => mesh.kill(name).then(() => mesh.restart(name))));
    await eventually(() => channel.approve(card));

    const { answer, messages } = await channel.ending(taskId);
    expect(answer).to.include('Exit code 0.');
    expect(cardCountOf(messages)).to.equal(1);
    expect(read(path)).to.equal('x\n');
  });

  it('stops at its limit of time', async () => {
    await organization.addWorker({ name: 'hasty', env: { NYX_LLM_OPTIONS: '{"task_max_secs": 1}' } });
    const slowly = () => new Promise((resolve) => setTimeout(resolve, 1000, runCommand('web-1', 'uname')));
    model.script(slowly);
    const { answer } = await (await channelWith(organization, 'hasty')).ask('Look.');
    expect(answer).to.include('limit of 1 seconds');
  });

  it('ends with the settings to give, if the worker has no model', async () => {
    await organization.addWorker({ name: 'bare', env: { LITELLM_BASE_URL: '', LITELLM_MODEL: '' } });
    const { task, answer } = await (await channelWith(organization, 'bare')).ask('Hello?');
    expect(task.state).to.equal('TASK_STATE_FAILED');
    expect(answer).to.include('LITELLM_BASE_URL').and.include('/run');
  });

  it('ends with the cause, if its profile has a bad value', async () => {
    await organization.addWorker({ name: 'misled', env: { NYX_LLM_OPTIONS: '{"context_tokens": "128k"}' } });
    const { answer } = await (await channelWith(organization, 'misled')).ask('Hello?');
    expect(answer).to.include('context_tokens: it must be a number');
  });
});
