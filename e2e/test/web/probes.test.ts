import { randomUUID } from 'node:crypto';
import { button, card, openCabinet, PHONE, sees } from '@nythronix/e2e/browser';
import { eventually } from '@nythronix/e2e/eventually';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { PolicyServiceDefinition } from '@nythronix/proto/approval';
import { ExecServiceDefinition } from '@nythronix/proto/exec';
import { expect } from 'chai';

// The card is never approved, so its command does not run.
describe("a probe's card", () => {
  const target = 'http://localhost:1/api/v1/query';
  let mesh, owner, page, approval;
  const targets = async () => (await owner.client(PolicyServiceDefinition).getPolicy({})).tuning.probeTargets;

  before(async () => {
    mesh = await sharedMesh({ web: true });
    const organization = await mesh.newOrganization();
    ({ owner } = organization);
    await organization.addMachine({ name: 'web-1' });
    const request = {
      requestId: randomUUID(),
      machine: 'web-1',
      command: `curl -s '${target}?query=up'`,
      reason: 'A test.',
    };
    ({ approval } = await owner
      .client(ExecServiceDefinition)
      .requestApproval({ ...request, channelId: organization.general.id }));
    page = await openCabinet(mesh, owner, PHONE);
  });

  it('tells the CLI how to allow its target, and what that would change', async () => {
    expect((await owner.nyx(['approval', 'show', approval.id])).stdout).to.contain(`nyx policy add target ${target}`);
    const { stdout, stderr } = await owner.nyx(['policy', 'add', '--dry-run', 'target', target]);
    expect(stdout, stderr).to.contain('approval (network) → auto, 1×');
    expect(await targets()).to.be.empty;
  });

  it('lets an owner allow its target, after a replay', async () => {
    await page.goto(`${mesh.url}/approvals/`);
    await button(card(page, 'query=up'), 'Allow this target from now on…').click();
    await sees(page.getByRole('dialog'), 'judged differently: 1 of 1');
    await button(page.getByRole('dialog'), 'Allow').click();
    await eventually(async () => (await targets()).includes(target));
  });

  it('is shown in the settings before its target is removed, and a cancel keeps what was typed', async () => {
    await page.goto(`${mesh.url}/settings/?tab=policy`);
    await page.getByLabel('Targets for probes').fill('shop.example');
    await button(page, 'Save').click();
    await sees(page.getByRole('dialog'), 'query=up');
    await button(page.getByRole('dialog'), 'Cancel').click();
    expect(await targets()).to.deep.equal([target]);

    await button(page, 'Save').click();
    await button(page.getByRole('dialog'), 'Save').click();
    await eventually(async () => (await targets()).join() === 'shop.example');
  });
});
