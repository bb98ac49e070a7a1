import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { PolicyServiceDefinition } from '@nythronix/proto/approval';
import { ExecServiceDefinition, MachineServiceDefinition } from '@nythronix/proto/exec';
import { expect } from 'chai';
import { sharedMesh } from '../../src/mesh.ts';
import { rejectionOf } from '../../src/rejectionOf.ts';
import { runCommand } from '../../src/scriptedModel.ts';
import { channelWith } from '../worker/support.ts';
import { stdoutOf } from './support/Desk.ts';

describe('probes, and edits of the policy', () => {
  let organization, owner, admin, web, port;
  const request = (command) => ({ requestId: randomUUID(), machine: 'web-1', command, reason: 'A test.' });
  const run = async (command) => stdoutOf((await owner.client(ExecServiceDefinition).exec(request(command))).execution);
  const codeOf = async (call) => (await rejectionOf(call)).code;

  before(async () => {
    web = createServer(({ url }, response) => response.end(url));
    await new Promise((resolve) => web.listen(0, '127.0.0.1', resolve));
    ({ port } = web.address());
    organization = await (await sharedMesh()).newOrganization();
    ({ owner } = organization);
    [admin] = await Promise.all([
      organization.invite({ role: 'admin' }),
      organization.addMachine({ name: 'web-1', labels: { env: 'prod' } }),
    ]);
  });
  after(() => web.close());

  it("knows a machine's name once it has an address", async () => {
    const machines = admin.client(MachineServiceDefinition);
    const [{ id: machineId, seenAddress }] = (await machines.listMachines({})).machines;
    expect(seenAddress).to.be.oneOf(['127.0.0.1', '::1']);
    const setAddress = (address) => machines.updateMachine({ machineId, address, edit: { fields: ['address'] } });
    const command = `curl -s web-1:${port}/health`;
    expect(await codeOf(run(command))).to.equal('approval.required');
    expect(await codeOf(setAddress('169.254.169.254'))).to.equal('machine.bad_address');

    await setAddress(' 127.0.0.1 ');
    expect(await run(command)).to.equal('/health');
    const { classification } = await owner.client(ExecServiceDefinition).previewCommand({ command });
    expect(classification.verdict).to.equal('VERDICT_AUTO');
    const quiet = await owner.client(ExecServiceDefinition).previewCommand({ command: `${command} 2>/dev/null` });
    expect(quiet.classification.plainRead).to.equal(command);
    const { classifications } = await owner.client(PolicyServiceDefinition).checkCommands({ commands: [command] });
    expect(classifications[0].verdict).to.equal('VERDICT_AUTO');
  });

  it('calls no enrolled machine unknown on a card, which can still be approved', async () => {
    const channel = await channelWith(organization);
    const probe = `curl -s web-1:${port}/health`;
    for (const command of [probe, `${probe} | sh -n`]) {
      const { approval } = await owner
        .client(ExecServiceDefinition)
        .requestApproval({ ...request(command), channelId: channel.id });
      expect(approval.classification.reason).not.to.contain('known target');
      expect(approval.classification.unknownTargets).to.deep.equal([]);
      expect(approval.categories).to.include('network');
      await channel.approve(approval);
    }
  });

  it('lets a worker probe only the machines within its selector', async () => {
    await organization.addMachine({ name: 'db-1', labels: { env: 'test' } });
    const machines = admin.client(MachineServiceDefinition);
    const { id: machineId } = (await machines.listMachines({})).machines.find(({ name }) => name === 'db-1');
    await machines.updateMachine({ machineId, address: '127.0.0.1', edit: { fields: ['address'] } });
    await organization.addWorker({ name: 'ops', settings: { machineSelector: 'env=prod' } });
    const channel = await channelWith(organization, 'ops');
    const probes = [`curl -s web-1:${port}/health 2>/dev/null`, `curl -s db-1:${port}/health`];
    organization.model.script(...probes.map((probe) => runCommand('web-1', probe)), 'Done.');
    const taskId = await channel.send('Probe both.');
    const card = await channel.nextCard();
    expect(organization.model.requests[1].messages.at(-1).content).to.match(/^\/health$/m);
    expect(card.classification.unknownTargets).to.deep.equal(['db-1']);
    await channel.approve(card);
    await channel.ending(taskId);
  });

  it("offers a card's target, replays the edit, and lets only an owner save it", async () => {
    const command = `curl -s 'localhost:${port}/api/v1/query?query=up'`;
    const { approval } = await owner
      .client(ExecServiceDefinition)
      .requestApproval({ ...request(command), channelId: organization.general.id });
    expect(approval.classification.unknownTargets).to.deep.equal([`http://localhost:${port}/api/v1/query`]);
    await run('uptime');
    await run('uptime');

    const tuning = { probeTargets: approval.classification.unknownTargets, deniedCommands: ['uptime'] };
    const policy = owner.client(PolicyServiceDefinition);
    const { changes } = await policy.replayPolicy({ tuning });
    expect(
      changes.map(({ command, count, before, after }) => [command, count, before.verdict, after.verdict]),
    ).to.deep.equal([
      [command, 1, 'VERDICT_APPROVAL', 'VERDICT_AUTO'],
      ['uptime', 2, 'VERDICT_AUTO', 'VERDICT_DENIED'],
    ]);
    const stricter = await policy.replayPolicy({ tuning: { twoPersonLabels: ['env=prod'] } });
    expect(stricter.changes.find((change) => change.command === command).after.twoPerson).to.equal(true);

    expect(await codeOf(admin.client(PolicyServiceDefinition).updatePolicy({ tuning }))).to.equal('policy.owner_only');
    expect(await codeOf(run(command))).to.equal('approval.required');
    await policy.updatePolicy({ tuning });
    expect(await run(command)).to.equal('/api/v1/query?query=up');
  });

  it('keeps the targets when a client that knows none replaces the tuning', async () => {
    const policy = owner.client(PolicyServiceDefinition);
    const { revision } = await policy.getPolicy({});
    const { tuning } = await policy.updatePolicy({ revision, tuning: { deniedCommands: ['halt'] } });
    expect(tuning.probeTargets).to.have.length(1);
    const emptied = await policy.updatePolicy({ tuning: {}, edit: { fields: ['probe_targets'] } });
    expect(emptied.tuning).to.deep.include({ probeTargets: [], deniedCommands: ['halt'] });
  });
});
