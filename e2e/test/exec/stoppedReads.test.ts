import { PolicyServiceDefinition, PolicyTuning } from '@nythronix/proto/approval';
import { expect } from 'chai';
import { sharedMesh } from '../../src/mesh.ts';
import { rejectionOf } from '../../src/rejectionOf.ts';
import { temporaryFolder } from '../../src/temporaryFolder.ts';
import { Desk } from './support/Desk.ts';

describe("an organization's read rule that can't work", () => {
  let mesh, organization, policy;
  const tune = async (tuning) => policy.updatePolicy({ tuning, revision: (await policy.getPolicy({})).revision });

  before(async () => {
    mesh = await sharedMesh();
    organization = await mesh.newOrganization();
    policy = organization.owner.client(PolicyServiceDefinition);
    await organization.addMachine({ name: 'web' });
  });

  it('is stopped, says why, and gets its card with nyx exec --ask', async () => {
    const command = `touch ${temporaryFolder()}/made`;
    const { owner, general } = organization;
    await tune({ readCommands: [command] });
    expect((await owner.nyx(['exec', 'web', '--', command])).stderr).to.include('add --ask --channel');

    const desk = new Desk(organization);
    const { sequence } = await desk.say('Asking.');
    const asking = owner.nyx(['exec', 'web', '--ask', '-c', general.id, '--', command]);
    await desk.approve((await desk.entry((message) => message.approval, sequence)).approval);
    expect(await asking).to.include({ exitCode: 0 });
  });

  it('blocks no other edit if it starts with sudo and was stored by the last release', async () => {
    const readCommands = ['sudo nginx -t'];
    await tune({ readCommands: ['/opt/shop/ctl status'] });
    await mesh.sql('UPDATE approval_policies SET tuning = ? WHERE organization_id = ?', [
      Buffer.from(PolicyTuning.encode(PolicyTuning.create({ readCommands })).finish()),
      organization.id,
    ]);
    expect((await tune({ readCommands, deniedCommands: ['reboot'] })).tuning).to.deep.include({ readCommands });
    const added = await rejectionOf(tune({ readCommands: [...readCommands, 'sudo sshd -T'] }));
    expect(added.message).to.include('sudo sshd -T').and.not.to.include('nginx');
  });
});
