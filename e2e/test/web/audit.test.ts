import { randomUUID } from 'node:crypto';
import { button, goTo, openCabinet, row, sees, timeline } from '@nythronix/e2e/browser';
import { eventually } from '@nythronix/e2e/eventually';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';
import { createKey } from '../gateway/support/calls.ts';

describe('masking and the audit log in the cabinet', () => {
  it("masks a colleague's open channel, and then shows an auditor who did what", async () => {
    const mesh = await sharedMesh({ web: true });
    const organization = await mesh.newOrganization();
    const { owner, general } = organization;
    const [viewer, key] = await Promise.all([organization.invite({ role: 'viewer' }), createKey(owner)]);
    const channels = mesh.connect(key.token).client(ChannelServiceDefinition);
    await channels.sendMessage({ requestId: randomUUID(), channel: general.id, text: 'It is plum-Seven, I think' });
    await channels.createChannel({ requestId: randomUUID(), name: 'by-key' });
    const page = await openCabinet(mesh, viewer);
    const settings = await openCabinet(mesh, owner, { path: '/settings/?tab=organization' });
    await sees(timeline(page), 'plum-Seven');

    for (const [text, outcome] of [
      ['plum-seven', 'Not found'],
      ['plum-Seven', 'Masked. Places: 1.'],
    ] as const) {
      await button(settings, 'Mask a pasted secret').click();
      await settings.getByRole('dialog').getByRole('textbox').fill(text);
      await button(settings.getByRole('dialog'), 'Mask').click();
      await sees(settings, outcome);
    }
    await sees(timeline(page), 'It is [masked], I think');

    await goTo(page, 'Audit');
    await sees(row(page, 'by-key'), `API key · made by ${owner.email}`);
    const rows = page.getByRole('table').getByRole('button');
    await page.getByLabel('Who').selectOption(key.id);
    await page.getByPlaceholder('All').pressSequentially('chat.chan');
    await eventually(async () => expect(await rows.allInnerTexts()).to.eql(['chat.channel.created']));
    await goTo(page, 'Audit');
    await eventually(async () => expect(await rows.count()).to.be.above(3));
    expect(await page.getByPlaceholder('All').inputValue()).to.equal('');

    await page.getByRole('link', { name: 'Access review' }).click();
    await sees(row(page, viewer.email), 'Nothing');
  });
});
