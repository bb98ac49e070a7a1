import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { button, card, openCabinet, PHONE, say, sees, submit, timeline } from '@nythronix/e2e/browser';
import { eventually } from '@nythronix/e2e/eventually';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { runCommand } from '@nythronix/e2e/scriptedModel';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { ChannelServiceDefinition, IntegrationServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';

describe('three incidents at once, and two people', () => {
  let mesh, organization, folder, post, ann, bob;
  const threadRow = (page, title) => page.getByRole('link').filter({ has: page.getByText(title, { exact: true }) });
  const pane = (page) => page.getByRole('region', { name: 'Thread', exact: true });
  async function reply(page, text) {
    await pane(page).getByRole('textbox').fill(text);
    await button(pane(page), 'Send').click();
  }

  before(async () => {
    mesh = await sharedMesh({ web: true });
    organization = await mesh.newOrganization();
    folder = temporaryFolder();
    const { owner, general, model } = organization;
    const [admin, worker] = await Promise.all([
      organization.invite({ role: 'admin', categories: ['*'] }),
      organization.addWorker(),
      organization.addMachine({ name: 'local' }),
    ]);
    await owner.client(ChannelServiceDefinition).addWorker({ channel: general.id, worker: worker.id });
    const request = { requestId: randomUUID(), name: 'monitoring', channel: general.id };
    const { alertHook, secret } = await owner.client(IntegrationServiceDefinition).createAlertHook(request);
    post = (body) => fetch(`${alertHook.url}?secret=${secret}`, { method: 'POST', body: JSON.stringify(body) });
    model.otherwise = ({ messages, toolResults }) => {
      const asked = messages.findLast(({ role }) => role === 'user').content;
      const name = [...asked.matchAll(/Z: (DiskFull|QueueStuck|CertOld)/g)].at(-1)?.[1];
      if (!name || asked.includes('Tell me more')) return 'Here is more.';
      if (name === 'CertOld') return 'It has 20 days left.';
      return toolResults.length === 0 ? runCommand('local', `touch ${join(folder, name)}`) : `${name} is mended.`;
    };
    [ann, bob] = await Promise.all([openCabinet(mesh, owner), openCabinet(mesh, admin, PHONE)]);
  });

  it('shows each as one row, and answers the third while two cards wait', async () => {
    for (const name of ['DiskFull', 'QueueStuck', 'CertOld', 'CertOld']) await post({ name, host: 'local' });
    for (const page of [ann, bob]) {
      await sees(threadRow(page, 'DiskFull'), 'needs approval');
      await sees(threadRow(page, 'QueueStuck'), 'needs approval');
      await sees(threadRow(page, 'CertOld'), 'It has 20 days left.');
      await sees(threadRow(page, 'CertOld'), 'repeats: 1');
    }
    expect(await timeline(ann).innerText()).to.not.include('touch');
  });

  it('lets one approve beside the channel while the other stops a thread on a phone', async () => {
    await threadRow(ann, 'DiskFull').click();
    await button(pane(ann), 'Take').click();
    await sees(threadRow(bob, 'DiskFull'), 'Owner:');

    await threadRow(bob, 'QueueStuck').click();
    await button(pane(bob), 'Stop thread').click();
    expect(await bob.getByRole('log').count()).to.equal(1);
    await sees(threadRow(ann, 'QueueStuck'), 'stopped');

    await button(card(ann, 'DiskFull'), 'Approve').click();
    await sees(pane(ann), 'DiskFull is mended.');
    expect(['DiskFull', 'QueueStuck'].map((name) => existsSync(join(folder, name)))).to.eql([true, false]);
    await eventually(async () => !/\d new/.test(await threadRow(ann, 'DiskFull').innerText()));
    await button(pane(bob), 'Back to the channel').click();
    await sees(threadRow(bob, 'DiskFull'), /\d new/);
  });

  it('keeps a /run and its card in their thread, and withdraws the card when it is resolved', async () => {
    await reply(ann, '/run uname');
    await pane(ann)
      .getByRole('button', { name: /local uname/ })
      .waitFor();
    await reply(ann, `/run touch ${join(folder, 'typed')}`);
    await sees(threadRow(bob, 'DiskFull'), 'needs approval');
    expect(await timeline(ann).innerText()).to.not.match(/uname|typed/);

    await bob.goto(`${mesh.url}/threads/`);
    await sees(bob.getByRole('region', { name: 'Waiting for approval' }), 'Can approve:');
    await button(pane(ann), 'Resolve').click();
    await submit(ann, 'Resolve');
    await sees(card(ann, 'typed'), 'resolved its thread');
    await sees(bob.getByRole('region', { name: /^Resolved/ }), 'DiskFull');
  });

  it('starts a thread from the composer and from a message, and opens it by any link to an entry', async () => {
    await ann.getByRole('textbox', { name: 'Message' }).fill('Tell me more of backups');
    await button(ann, 'Post as a new thread').click();
    await sees(pane(ann), 'Here is more.');
    await button(pane(ann), 'Back to the channel').click();
    await pane(ann).waitFor({ state: 'detached' });

    await say(ann, '/run id');
    await timeline(ann)
      .getByRole('button', { name: /local id/ })
      .hover();
    await button(timeline(ann), 'Discuss in a thread').last().click();
    await reply(ann, 'Tell me more of this user');
    await sees(pane(ann), 'Here is more.');

    const { messages } = await organization.owner.client(ChannelServiceDefinition).listMessages({ channel: 'general' });
    const { sequence } = messages.find(({ text }) => text === 'It has 20 days left.');
    await bob.goto(`${mesh.url}/?channel=general&at=${sequence}`);
    await sees(pane(bob).getByRole('heading'), 'CertOld');
  });
});
