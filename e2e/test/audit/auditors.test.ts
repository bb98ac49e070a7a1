import { randomUUID } from 'node:crypto';
import { eventually } from '@nythronix/e2e/eventually';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { AuditServiceDefinition, type EventFilter } from '@nythronix/proto/audit';
import { ExecServiceDefinition } from '@nythronix/proto/exec';
import { AccessReviewServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { createKey } from '../gateway/support/calls.ts';

describe('an auditor', () => {
  async function arrange() {
    const mesh = await sharedMesh();
    const organization = await mesh.newOrganization();
    const { owner } = organization;
    const [machine, viewer, key, unused] = await Promise.all([
      organization.addMachine(),
      organization.invite({ role: 'viewer' }),
      createKey(owner),
      createKey(owner),
    ]);
    const exec = mesh.connect(key.token).client(ExecServiceDefinition);
    await exec.exec({ requestId: randomUUID(), machine: machine.id, command: 'uptime' });
    const audit = viewer.client(AuditServiceDefinition);
    const actions = async (filter: Partial<EventFilter>) =>
      (await audit.listEvents({ filter })).events.map(({ action }) => action);
    await eventually(async () => expect(await actions({})).to.include('agent.cmd_finished'));
    return { owner, viewer, key, unused, audit, actions };
  }
  let scene: Awaited<ReturnType<typeof arrange>>;
  before(async () => (scene = await arrange()));

  it("finds a key's events by the key and by its maker, and can choose the key", async () => {
    const { owner, viewer, key, audit, actions } = scene;
    expect(await actions({ actorId: key.id })).to.eql(['agent.cmd_finished', 'agent.cmd_exec']);
    expect(await actions({ actorId: owner.id })).to.include.members(['agent.cmd_exec', 'identity.api_key.created']);
    expect(await actions({ actorId: viewer.id })).not.to.include('agent.cmd_exec');
    const listed = (await audit.listActors({})).actors.find(({ id }) => id === key.id);
    expect(listed).to.include({ kind: 'ACTOR_KIND_API_KEY', operatorId: owner.id });
    expect((await viewer.nyx(['audit', 'list', '--actor', key.id])).stdout)
      .to.include('api key')
      .and.include(owner.email);
  });

  it('filters by a prefix and by changes, and exports what is listed', async () => {
    const { owner, audit, actions } = scene;
    expect(await actions({ actionPrefix: 'agent.cmd' })).to.eql(['agent.cmd_finished', 'agent.cmd_exec']);
    expect(await actions({ actionPrefix: 'agent%' })).to.eql([]);
    expect(await actions({ actionPrefix: 'agent.', changesOnly: true })).to.eql(['agent.enrolled']);
    const filter = { actorId: owner.id, actionPrefix: 'identity.', changesOnly: true };
    const exported = [];
    for await (const { events } of audit.exportEvents({ filter })) exported.push(...events);
    expect(exported).to.have.length.above(2);
    expect(exported.reverse()).to.eql((await audit.listEvents({ filter })).events);
  });

  it('reviews who can approve what, and when each key was last used', async () => {
    const { owner, viewer, key, unused } = scene;
    const holder = async (id: string) =>
      (await viewer.client(AccessReviewServiceDefinition).reviewAccess({})).holders.find((one) => one.id === id)!;
    await eventually(async () => expect((await holder(key.id)).lastUseTime).to.be.a('date'));
    expect(await holder(unused.id)).to.deep.include({ email: owner.email, approves: [], lastUseTime: undefined });
    expect((await holder(owner.id)).approves).to.eql(['*']);
    expect((await holder(viewer.id)).approves).to.eql([]);
    expect((await viewer.nyx(['audit', 'access', '--csv'])).stdout).to.include(`ACTOR_KIND_API_KEY,${key.id}`);
  });
});
