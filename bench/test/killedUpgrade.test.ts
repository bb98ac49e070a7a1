import { randomUUID } from 'node:crypto';
import { eventually } from '@nythronix/e2e/eventually';
import { buildOnce, startMesh } from '@nythronix/e2e/mesh';
import { servedAgent } from '@nythronix/e2e/servedAgent';
import { ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { ExecServiceDefinition, MachineServiceDefinition } from '@nythronix/proto/exec';
import { UpgradeServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { InstalledAgent } from '../src/chaos/InstalledAgent.ts';

describe('an agent that is killed while it prepares an upgrade', () => {
  it('says that nothing ran, and removes the download', async () => {
    await buildOnce();
    const served = servedAgent();
    const mesh = await startMesh({ without: ['supervisor'], env: { NYX_AGENT_DIST_DIR: served.folder } });
    const organization = await mesh.newOrganization();
    const { owner, general } = organization;
    const agent = await InstalledAgent.install(await organization.addMachine({ name: 'one' }));
    await eventually(async () => (await owner.client(MachineServiceDefinition).listMachines({})).machines[0].online);
    served.serve('99.0.0');

    // The upgrade waits for this read.
    const exec = owner.client(ExecServiceDefinition);
    for await (const _ of exec.execStream({ exec: { requestId: randomUUID(), machine: 'one', command: 'sleep 20' } }))
      break;
    const request = { requestId: randomUUID(), selector: '*', channelId: general.id, reason: 'A test.' };
    const { id: approvalId } = (await owner.client(UpgradeServiceDefinition).requestUpgrade(request)).approval;
    await owner.client(ApprovalServiceDefinition).decideApproval({ approvalId, approve: true });
    await eventually(() => agent.folders().length === 2);
    await agent.unit.downFor('kill', 0);

    let last;
    for await (const { fleetRun } of exec.watchRollout({ approvalId })) last = fleetRun;
    expect(last.groups[0].sample).to.include({ verdict: 'VERDICT_NOT_STARTED', errorCode: 'machine.agent_stopped' });
    expect(agent.folders()).to.eql(['nythronix-agent']);
    expect(agent.restarts).to.eql([]);
  });
});
