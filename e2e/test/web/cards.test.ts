import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  button,
  card,
  openCabinet,
  openPage,
  PHONE,
  say,
  sees,
  signIn,
  submit,
  timeline,
} from '@nythronix/e2e/browser';
import { eventually } from '@nythronix/e2e/eventually';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { buildEditCommand } from '@nythronix/policy/fileEdit';
import { ApprovalServiceDefinition, PolicyServiceDefinition } from '@nythronix/proto/approval';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { ExecServiceDefinition, MachineServiceDefinition } from '@nythronix/proto/exec';
import { expect } from 'chai';

async function clickAgainAsItChanges(locator) {
  await locator.evaluate((element) => {
    const label = element.textContent;
    const watching = setInterval(() => {
      if (element.textContent === label) return;
      clearInterval(watching);
      element.click();
    }, 10);
  });
  await locator.click();
}

describe('cards in the cabinet', () => {
  let mesh, organization, folder, colleague, page, colleaguePage;

  async function request(command, fields = {}) {
    const plan = { machine: 'web-1', command, reason: 'A test.', channelId: organization.general.id, ...fields };
    const exec = organization.owner.client(ExecServiceDefinition);
    return (await exec.requestApproval({ requestId: randomUUID(), ...plan })).approval;
  }

  before(async () => {
    mesh = await sharedMesh({ web: true });
    organization = await mesh.newOrganization();
    folder = temporaryFolder();
    colleague = await organization.invite();
    [page, colleaguePage] = await Promise.all([
      openCabinet(mesh, organization.owner),
      openCabinet(mesh, colleague),
      ...['web-1', 'web-2'].map((name) => organization.addMachine({ name, labels: { role: 'web' } })),
    ]);
    for (const one of [page, colleaguePage]) await button(one, 'Hide the guide').click();
  });

  it('completes /run and a machine by keyboard, and runs a read at once', async () => {
    const composer = page.getByRole('textbox', { name: 'Message' });
    await composer.pressSequentially('/r');
    await page.getByRole('option', { name: /^\/run\b/ }).waitFor();
    await composer.press('Tab');
    await page.getByRole('option', { name: '@web-2' }).waitFor();
    await composer.press('ArrowDown');
    await composer.press('Enter');
    expect(await composer.inputValue()).to.equal('/run @web-2 ');

    await composer.pressSequentially('uname -s\n');

    await timeline(page).locator('pre', { hasText: 'Linux' }).waitFor();
  });

  it('takes one of two decisions made at once, tells the other operator, and runs the command once', async () => {
    const file = join(folder, 'once');
    await say(page, `/run @web-1 echo x >> ${file}`);
    const pages = [page, colleaguePage];
    // Neither click reaches the server until both are made.
    const held = [];
    for (const one of pages) await one.route('**/DecideApproval', (route) => void held.push(route), { times: 1 });
    await Promise.all(pages.map((one) => button(card(one, file), 'Approve').click()));
    await eventually(() => held.length === 2);

    await Promise.all(held.map((route) => route.continue()));

    for (const one of pages) await sees(card(one, file), 'exit 0');
    const toldCounts = () => Promise.all(pages.map((one) => one.getByText('already approved').count()));
    await eventually(async () => expect(await toldCounts()).to.have.members([0, 1]));
    for (const one of pages) expect(await card(one, file).getByText('Approved by').count()).to.equal(1);
    expect(readFileSync(file, 'utf8')).to.equal('x\n');
  });

  it('tells a DBA why a network card is not theirs, and who can approve it', async () => {
    const dba = await organization.invite({ categories: ['db'] });
    await request('iptables -N nythronix-test');
    await request('psql -c "vacuum nythronix_test"');

    const inbox = await openCabinet(mesh, dba, { path: '/approvals/' });

    await sees(card(inbox, 'iptables'), 'your approval categories do not include network');
    await sees(card(inbox, 'iptables'), colleague.principal.name);
    expect(await button(card(inbox, 'iptables'), 'Approve').count()).to.equal(0);
    expect(await card(inbox, 'iptables').innerText()).not.to.include(dba.principal.name);
    await button(card(inbox, 'psql'), 'Reject').click();
    await sees(card(page, 'psql'), 'Rejected by');
    await inbox.close();
  });

  it('lets a viewer neither post nor decide', async () => {
    const viewer = await openCabinet(mesh, await organization.invite({ role: 'viewer' }));
    await sees(card(viewer, 'iptables'), 'A viewer cannot decide cards.');
    await sees(viewer, 'A viewer reads, and does not post.');
    expect(await viewer.getByRole('textbox').count()).to.equal(0);
    await viewer.close();
    await button(card(page, 'iptables'), 'Reject').click();
  });

  it("opens a card's own link on a phone, through the sign-in page, with all of a long command", async () => {
    const command = `touch ${folder}/${'a'.repeat(200)} ${folder}/the-very-end`;
    const { id } = await request(command, {
      guard: { check: `test -d ${folder}`, rollback: `rm ${folder}/the-very-end` },
    });
    const phone = await openPage(`${mesh.url}/approvals/?id=${id}`, PHONE);
    await signIn(phone, colleague);

    await sees(phone, 'Rollback, if the check never passes');
    await sees(phone, /\d.* left/);
    const shown = phone.locator('pre').first();
    expect(await shown.textContent()).to.equal(command);
    expect(
      await shown.evaluate((pre) => pre.scrollWidth <= pre.clientWidth && pre.scrollHeight <= pre.clientHeight),
    ).to.equal(true);
    expect((await button(phone, 'Approve').boundingBox()).height).to.be.at.least(44);
    await button(phone, 'Approve').tap();
    await sees(phone, 'Approved by');
    await phone.close();
  });

  it('replaces an edited card with a new one', async () => {
    await say(page, `/run @web-1 touch ${folder}/wrong`);
    await button(card(page, `${folder}/wrong`), 'Edit the command').click();
    await page.getByRole('dialog').getByLabel('Command that will run').fill(`touch ${folder}/right`);
    await page.reload();
    await button(card(page, `${folder}/wrong`), 'Edit the command').click();
    await submit(page, 'Save');

    await button(card(page, `${folder}/right`), 'Approve').click();

    await sees(card(page, `${folder}/right`), 'exit 0');
    await sees(card(page, `${folder}/right`), 'Edited by');
    await sees(card(page, `${folder}/wrong`), 'replaced by an edit');
    expect(['wrong', 'right'].map((name) => existsSync(join(folder, name)))).to.deep.equal([false, true]);
  });

  it("shows a fleet's identical results as one line, and a rollout's progress", async () => {
    await say(page, '/run @role=web uname -s');
    await sees(timeline(page), '2 × web-1, web-2');

    await say(page, `/run @role=web echo x >> ${folder}/fleet`);
    await sees(card(page, '/fleet'), 'One canary');
    await button(card(page, '/fleet'), 'Approve').click();

    await sees(card(page, '/fleet'), '2 of 2 succeeded');
    expect(readFileSync(join(folder, 'fleet'), 'utf8')).to.equal('x\nx\n');
  });

  it('warns before Stop ends a rollout of /run, heads its card halted, and opens the one retry', async () => {
    await say(page, `/run @role=web touch ${folder}/slow; sleep 41`);
    await button(card(page, '/slow'), 'Approve').click();
    await sees(card(page, '/slow'), 'Running on');

    await button(page, 'Stop task').click();
    await sees(page.getByRole('dialog'), 'An approved change is running');
    await submit(page, 'Stop task');

    await card(page, '/slow').getByRole('heading', { name: 'halted' }).waitFor();
    await sees(card(page, '/slow'), `${organization.owner.principal.name} stopped it.`);
    await sees(card(page, '/slow'), 'cancelled');
    for (const one of [page, colleaguePage]) {
      await button(one, 'Retry the rest').click();
      await one.waitForURL(/approvals/);
      await sees(one, 'A retry of a halted rollout');
    }
    expect(colleaguePage.url()).to.equal(page.url());
    await button(page, 'Reject').click();
    await sees(page, 'Rejected by');
    for (const one of [page, colleaguePage]) await one.goBack();
  });

  it("counts another channel's card in the sidebar and the title, and raises a notification", async () => {
    const { id: channelId } = await organization.addChannel('elsewhere');
    await page.evaluate(`
      document.hasFocus = () => false;
      window.raised = [];
      window.Notification = class extends EventTarget {
        static permission = 'granted';
        constructor(title, { body }) { super(); raised.push(body); }
      }`);

    await colleague
      .client(ChannelServiceDefinition)
      .sendMessage({ requestId: randomUUID(), channel: channelId, text: 'Look.' });
    const { id } = await request(`touch ${folder}/elsewhere`, { channelId });

    await page.getByRole('link', { name: 'elsewhere unread: 1 waiting cards: 1' }).waitFor();
    await eventually(async () => expect(await page.title()).to.match(/^\(1\) /));
    expect(await page.evaluate('raised')).to.deep.equal([`touch ${folder}/elsewhere`]);
    await colleague.client(ApprovalServiceDefinition).decideApproval({ approvalId: id, approve: false });
    await eventually(async () => expect(await page.title()).to.equal('#general · Nythronix'));
  });

  it('follows a rename and a new label while a card waits, and says what Try a command says', async () => {
    const { owner } = organization;
    const machines = owner.client(MachineServiceDefinition);
    const policy = owner.client(PolicyServiceDefinition);
    await organization.addMachine({ name: 'db-1' });
    const command = `touch ${folder}/renamed`;
    const { id, targets } = await request(command, { machine: 'db-1' });
    await sees(card(colleaguePage, '/renamed'), 'db-1');

    await policy.updatePolicy({ tuning: { twoPersonLabels: ['env=prod'] } });
    await machines.updateMachine({ machineId: targets[0].machineId, name: 'db-old', labels: { env: 'prod' } });
    await organization.addMachine({ name: 'db-1' });

    await sees(card(colleaguePage, '/renamed'), 'db-1 → db-old');
    await sees(card(colleaguePage, '/renamed'), 'So far: 0 of 2.');
    const shown = (await owner.nyx(['approval', 'show', id])).stdout;
    expect(shown).to.include('db-old (was db-1)').and.include('takes two people');
    const check = async (name) => (await owner.nyx(['--json', 'policy', 'check', '-m', name, '--', command])).json;
    expect(await check('db-old')).to.deep.include({ twoPerson: true, categories: ['filesystem'] });
    expect(await check('db-1')).to.deep.include({ twoPerson: false, machines: ['db-1'] });
    await page.goto(`${mesh.url}/settings/?tab=policy`);
    await page.getByRole('textbox', { name: 'Try a command' }).fill(command);
    await page.getByLabel('On which machine').and(page.locator('input')).click();
    await page.getByRole('option', { name: 'db-old' }).click();
    await sees(page, 'Two people must approve');
    await page.goto(`${mesh.url}/?channel=general`);

    await button(card(colleaguePage, '/renamed'), 'Approve').click();
    await sees(card(colleaguePage, '/renamed'), 'So far: 1 of 2.');
    expect(await colleaguePage.evaluate('document.activeElement.tagName')).to.equal('ARTICLE');
    await owner.client(ApprovalServiceDefinition).decideApproval({ approvalId: id, approve: false });
  });

  it('offers Approve on a tall card only once its diff has been on the screen', async () => {
    const lines = Array.from({ length: 60 }, (_, index) => `setting_${index} = on`).join('\n');
    const edit = { path: `${folder}/tall.conf`, sha256: 'a'.repeat(64), firstLine: 1, sudo: false };
    const { id } = await request(buildEditCommand({ ...edit, oldLines: 'off\n', newLines: `${lines}\n` }));
    const printed = (await organization.owner.nyx(['approval', 'show', id])).stdout;
    expect(printed).to.include('+setting_59 = on').and.include(`nyx approval show ${id} --full`);

    for (const options of [PHONE, { viewport: { width: 1280, height: 800 } }]) {
      const reader = await openPage(`${mesh.url}/?channel=general`, options);
      await signIn(reader, colleague);
      const tall = card(reader, 'tall.conf');
      await button(tall, 'Read the diff first').waitFor();
      expect(await button(tall, 'Approve').count()).to.equal(0);
      expect(await tall.locator('pre:visible').count()).to.equal(1);
      await button(tall, 'Read the diff first').click();
      await button(tall, 'Approve').click({ trial: true });
      await reader.close();
    }
    await colleague.client(ApprovalServiceDefinition).decideApproval({ approvalId: id, approve: false });
  });

  it("keeps a comment through others' posts and a reload, and no draft for the next person", async () => {
    const { id } = await request(`touch ${folder}/commented`);
    const writer = await openCabinet(mesh, await organization.invite());
    await writer.getByRole('textbox', { name: 'Message' }).fill('A private draft');
    await button(card(writer, '/commented'), 'Add a comment').click();
    const { sendMessage } = colleague.client(ChannelServiceDefinition);
    for (const letter of 'not yet') {
      await sendMessage({ requestId: randomUUID(), channel: 'general', text: 'Line.\n'.repeat(30) });
      await writer.keyboard.type(letter);
    }
    const comment = writer.getByRole('textbox', { name: 'Comment for the requester' });
    expect(await comment.inputValue()).to.equal('not yet');
    await writer.goto(`${mesh.url}/approvals/?id=${id}`);
    expect(await comment.inputValue()).to.equal('not yet');
    await colleague.client(ApprovalServiceDefinition).decideApproval({ approvalId: id, approve: false });
    expect(await writer.getByLabel('which was not sent').inputValue()).to.equal('not yet');

    await writer.context().clearCookies();
    await writer.goto(`${mesh.url}/?channel=general`);
    await signIn(writer, colleague);

    expect(await writer.getByRole('textbox', { name: 'Message' }).inputValue()).to.equal('');
    expect(await writer.evaluate('JSON.stringify(sessionStorage)')).not.to.include('private');
    await writer.close();
  });

  it('tells of a send that fails after a switch of channel, and keeps its text', async () => {
    const held = [];
    await page.route('**/SendMessage', (route) => (held.push(route) > 1 ? route.abort() : undefined));
    await say(page, 'Lost on the way');
    await eventually(() => held.length === 1);
    await page.getByRole('link', { name: 'elsewhere' }).click();
    await page.getByRole('heading', { name: '#elsewhere' }).waitFor();

    await held[0].abort();

    await sees(page, 'Your message to #general was not sent.');
    await page.unroute('**/SendMessage');
    await page.reload();
    await page.getByRole('link', { name: 'general' }).click();
    await page.getByRole('heading', { name: '#general' }).waitFor();
    expect(await page.getByRole('textbox', { name: 'Message' }).inputValue()).to.equal('Lost on the way');
  });

  it('takes no second click on Pause for Resume', async () => {
    await organization.addWorker();
    await clickAgainAsItChanges(button(page, 'Pause'));

    await button(page, 'Resume').click({ trial: true });
    const { channel } = await colleague.client(ChannelServiceDefinition).getChannel({ channel: 'general' });
    expect(channel.workers.map(({ paused }) => paused)).to.deep.equal([true]);
  });

  it('says halted at once on the Approvals page, and takes no second click for a retry', async () => {
    const { id } = await request(`touch ${folder}/halted; sleep 42`, { machine: '', selector: 'role=web' });
    await colleaguePage.goto(`${mesh.url}/approvals/?id=${id}`);
    await button(colleaguePage, 'Approve').click();
    await sees(colleaguePage, 'Running on');

    await clickAgainAsItChanges(button(colleaguePage, 'Start no more'));

    await colleaguePage.getByRole('heading', { name: 'halted' }).waitFor();
    await sees(colleaguePage, 'Running on');
    await button(colleaguePage, 'Retry the rest').click({ trial: true });
    expect(colleaguePage.url()).to.include(id);
    const exec = colleague.client(ExecServiceDefinition);
    await exec.cancelExecution({ executionId: (await exec.listExecutions({ approvalId: id })).executions[0].id });
    await colleaguePage.goto(`${mesh.url}/?channel=general`);
  });

  it('keeps the asker from approving under a two-person rule, and counts the others', async () => {
    const tuning = { twoPersonCategories: ['filesystem'] };
    const policy = organization.owner.client(PolicyServiceDefinition);
    await policy.updatePolicy({ tuning, revision: (await policy.getPolicy({})).revision });
    await say(page, `/run @web-1 touch ${folder}/two`);

    await sees(card(page, '/two'), 'You asked for this, so two other people must approve it.');
    expect(await button(card(page, '/two'), 'Approve').isDisabled()).to.equal(true);
    await button(card(colleaguePage, '/two'), 'Approve').click();

    await sees(card(page, '/two'), 'So far: 1 of 2.');
    await sees(card(colleaguePage, '/two'), 'It waits for a second person.');
  });
});
