import { randomUUID } from 'node:crypto';
import { startMesh } from '@nythronix/e2e/mesh';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { ExecServiceDefinition } from '@nythronix/proto/exec';
import { expect } from 'chai';
import { Desk, stdoutOf } from './support/Desk.ts';
import { enrol, ManualLink } from './support/ManualLink.ts';

const [NEAR, FAR] = ['svc-exec', 'svc-exec-2'];

describe('two replicas of svc-exec', () => {
  let mesh: TestMesh, organization: TestOrganization, desk: Desk;

  const near = () => mesh.internal(ExecServiceDefinition, organization.owner.principal, NEAR);
  const linkAt = async (replica: string, name: string, labels = {}) =>
    ManualLink.open(mesh, await enrol(mesh, organization, name, labels), {}, replica);

  before(async () => {
    mesh = await startMesh({ without: ['supervisor', 'svc-memory'], replicas: { 'svc-exec': 2 }, ownStores: true });
    organization = await mesh.newOrganization();
    desk = new Desk(organization);
  });

  it("find the one that holds the agent's stream, with live output and a cancel", async () => {
    const link = await linkAt(FAR, 'live');
    const seen = [];
    for await (const { execution, output } of near().execStream({
      exec: { requestId: randomUUID(), machine: 'live', command: 'uptime' },
    })) {
      seen.push(output ? Buffer.from(output.data).toString() : stdoutOf(execution));
      const { executionId } = await link.start();
      if (seen.length === 1) link.say({ output: { executionId, data: Buffer.from('up') } });
      if (!output) continue;
      await near().cancelExecution({ executionId });
      await link.hears(({ cancelExecutionId }) => cancelExecutionId);
      await link.finish(executionId, { stdout: Buffer.from('up 3 days') });
    }
    expect(seen).to.eql(['', 'up', 'up 3 days']);
    expect(link.starts).to.have.length(1);
  });

  it("carry a secret's output across, though it is never stored", async () => {
    const link = await linkAt(FAR, 'vault');
    const command = 'cat /srv/app/.env';
    const running = near().exec({
      requestId: randomUUID(),
      machine: 'vault',
      command,
      token: await desk.token('vault', command),
    });
    await link.finish((await link.start()).executionId, { stdout: Buffer.from('shown once') });
    const { execution } = await running;
    expect([stdoutOf(execution), stdoutOf(await desk.get(execution!))]).to.eql(['shown once', '']);
  });

  it('keep a machine online that moves from one to the other', async () => {
    const machine = await enrol(mesh, organization, 'mover');
    const first = await ManualLink.open(mesh, machine, {}, NEAR);
    const second = await ManualLink.open(mesh, machine, { instanceId: first.instanceId }, FAR);
    await first.ended;
    const running = near().exec({ requestId: randomUUID(), machine: 'mover', command: 'uptime' });
    await second.finish((await second.start()).executionId);
    expect((await running).execution).to.include({ state: 'EXECUTION_STATE_FINISHED' });
  });

  it('close a link that was replaced, though the hint of it is lost', async () => {
    const link = await linkAt(NEAR, 'stale');
    await mesh.sql("UPDATE exec_machines SET link_number = link_number + 1, replica_id = '' WHERE name = 'stale'");
    expect(await link.ended).to.include({ code: 'service.link_replaced' });
  });

  it('drive one rollout together without Redis, and start each machine once', async () => {
    const links = await Promise.all(
      [NEAR, FAR, NEAR].map((replica, index) => linkAt(replica, `f${index}`, { role: 'fleet' })),
    );
    await mesh.kill('redis');
    const card = await desk.card({
      selector: 'role=fleet',
      command: 'touch never-run',
      rollout: { batchSize: 2, deadlineSecs: 0 },
    });
    await desk.approve(card);
    await Promise.all(links.map(async (link) => link.finish((await link.start()).executionId)));

    expect(await desk.rolloutOf(card)).to.include({ state: 'FLEET_RUN_STATE_FINISHED', succeeded: 3 });
    expect(links.map(({ starts }) => starts.length)).to.eql([1, 1, 1]);
    await mesh.restart('redis');
  });

  it("start a command whose machine's replica has died, and show that replica's other machines offline", async () => {
    const machine = await enrol(mesh, organization, 'orphan');
    await ManualLink.open(mesh, machine, {}, FAR);
    await linkAt(FAR, 'gone');
    await mesh.kill(FAR);
    const stream = near().execStream({ exec: { requestId: randomUUID(), machine: 'orphan', command: 'uptime' } });
    for await (const { execution } of stream) {
      if (execution?.outcome) break;
      const link = await ManualLink.open(mesh, machine, {}, NEAR);
      await link.finish((await link.start()).executionId);
    }

    await mesh.sql(`UPDATE exec_replicas SET seen_time = seen_time - INTERVAL 1 MINUTE
      WHERE id = (SELECT replica_id FROM exec_machines WHERE name = 'gone')`);
    await desk.seesOnline('gone', false);
    expect(await desk.machine('orphan')).to.include({ online: true });
  });
});
