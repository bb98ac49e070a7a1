import { randomUUID } from 'node:crypto';
import { button, openCabinet, PHONE, pick, row, sees, submit } from '@nythronix/e2e/browser';
import { eventually } from '@nythronix/e2e/eventually';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { rejectionOf } from '@nythronix/e2e/rejectionOf';
import { callTool } from '@nythronix/e2e/scriptedModel';
import { TestChannel } from '@nythronix/e2e/TestChannel';
import { PolicyServiceDefinition } from '@nythronix/proto/approval';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { ChannelServiceDefinition, IntegrationServiceDefinition, WorkerServiceDefinition } from '@nythronix/proto/chat';
import { EnrolmentServiceDefinition, SessionServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';

describe('two people in two browsers', () => {
  let mesh, organization, owner, admin, worker, ann, bob;
  const dialog = (page) => page.getByRole('dialog');
  const edit = (page, text) => pick(row(page, text).getByRole('button', { name: /^Actions for/ }), 'Edit');
  const visit = (path, pages = [ann, bob]) => Promise.all(pages.map((page) => page.goto(mesh.url + path)));
  const workerNow = async () => (await owner.client(WorkerServiceDefinition).getWorker({ worker: worker.id })).worker;

  before(async () => {
    mesh = await sharedMesh({ web: true });
    organization = await mesh.newOrganization();
    ({ owner } = organization);
    [admin, worker] = await Promise.all([organization.invite({ role: 'admin' }), organization.addWorker()]);
    [ann, bob] = await Promise.all([openCabinet(mesh, owner), openCabinet(mesh, admin, PHONE)]);
  });

  it('keep a demotion made while a dialog was open, and see new people and names at once', async () => {
    await visit('/operators/');
    await sees(ann, admin.email);
    const carol = await organization.invite({ role: 'admin' });
    await edit(ann, carol.email);
    await dialog(ann).getByLabel('db').check();
    await edit(bob, carol.email);
    await dialog(bob).getByLabel('Role').selectOption('Operator');
    await submit(bob, 'Save');
    await submit(ann, 'Save');

    const { operator } = await carol.client(SessionServiceDefinition).getSelf({});
    expect(operator.role).to.equal('ROLE_OPERATOR');
    expect(operator.categories).to.have.length(1);

    await carol.nyx(['account', 'rename', 'Carol']);
    await sees(row(ann, carol.email), 'Carol');
    await visit('/settings/?tab=account', [bob]);
    await bob.getByLabel('Your name').fill('Bob');
    await button(bob, 'Save').click();
    await sees(row(ann, admin.email), 'Bob');
    const { message } = await admin
      .client(ChannelServiceDefinition)
      .sendMessage({ requestId: randomUUID(), channel: (await organization.addChannel()).id, text: 'Hello.' });
    expect(message.author.name).to.equal('Bob');
  });

  it('keep what was typed in a conflict, see the other change, and choose', async () => {
    await visit('/settings/?tab=policy');
    const denials = (page) => page.getByLabel('Commands that never run');
    await denials(bob).fill('reboot');
    await denials(ann).fill('shutdown');
    await ann.getByLabel('Paths that are secrets').fill('/srv/keys');
    await button(ann, 'Save').click();
    await sees(bob, '+ shutdown');
    await button(bob, 'Save').click();
    const field = (label) => bob.locator('.mantine-InputWrapper-root').filter({ has: bob.getByLabel(label) });
    await sees(field('Commands that never run'), '+ shutdown');
    await sees(field('Commands that never run'), 'nothing was saved');
    expect(await denials(bob).inputValue()).to.equal('reboot');

    await denials(bob).fill('shutdown\nreboot');
    await button(bob, 'Keep mine').click();
    await button(bob, 'Save').click();
    await eventually(async () => (await denials(ann).inputValue()).includes('reboot'));
    const { tuning } = await owner.client(PolicyServiceDefinition).getPolicy({});
    expect(tuning.deniedCommands).to.have.members(['shutdown', 'reboot']);
    expect(tuning.secretPaths).to.deep.equal(['/srv/keys']);
  });

  it("keep each other's time zone and schedule time", async () => {
    await visit('/settings/?tab=organization');
    await bob.getByRole('textbox', { name: 'Name' }).fill('Night shift');
    await ann.getByLabel('Time zone').and(ann.locator('input')).fill('Kolk');
    await ann.getByRole('option', { name: 'Asia/Kolkata' }).click();
    for (const page of [ann, bob]) {
      await button(page, 'Save').click();
      await sees(page, 'Saved');
    }
    const self = await owner.client(SessionServiceDefinition).getSelf({});
    expect(self.organization).to.include({ name: 'Night shift', timeZone: 'Asia/Kolkata' });

    await visit('/settings/?tab=schedules', [ann]);
    const schedule = { requestId: randomUUID(), name: 'backups', channel: 'general', cron: '08:00', text: 'Look.' };
    await admin.client(IntegrationServiceDefinition).createSchedule(schedule);
    await edit(ann, 'backups');
    await dialog(ann).getByLabel('What to ask').fill('Look closely.');
    await admin.nyx(['schedule', 'edit', 'backups', '--at', '18:13']);
    await submit(ann, 'Save');
    await sees(row(ann, 'Look closely.'), '18:13');

    await visit('/operators/', [ann]);
    await pick(row(ann, owner.email).getByRole('button', { name: /^Actions for/ }), 'Deactivate');
    await sees(dialog(ann), 'Their schedules keep running: backups');
  });

  it('rename a running worker without undoing its new cap, and see its notes arrive', async () => {
    await visit(`/workers/?id=${worker.id}`, [ann]);
    await button(ann, 'Edit').click();
    await dialog(ann).getByRole('textbox', { name: 'name' }).fill('dba');
    await admin.nyx(['worker', 'edit', 'ops', '--daily-token-cap', '5000000']);
    await submit(ann, 'Save');
    expect(await workerNow()).to.nested.include({ name: 'dba', 'settings.dailyTokenCap': 5_000_000 });

    organization.model.script(callTool('remember', { note: 'Logs are in /srv.' }), 'Noted.');
    const { messages } = await new TestChannel(owner, organization.general).ask('@dba Where are the logs?');
    await sees(ann, 'Logs are in /srv.');
    expect(messages.find(({ text }) => text === 'Noted.').author.name).to.equal('dba');
  });

  it('stop a worker with two clicks, archive it and restore it', async () => {
    await visit('/workers/', [ann]);
    const { x, y, width, height } = await button(ann, 'Stop').boundingBox();
    await ann.mouse.click(x + width / 2, y + height / 2);
    await button(ann, 'Start').waitFor();
    await ann.mouse.click(x + width / 2, y + height / 2);
    await eventually(async () => {
      const { channel } = await owner.client(ChannelServiceDefinition).getChannel({ channel: 'general' });
      expect(channel.workers[0].status).to.equal('MEMBER_STATUS_OFFLINE');
    });
    expect((await workerNow()).desiredState).to.equal('DESIRED_STATE_STOPPED');

    await visit('/workers/', [bob]);
    await pick(button(ann, 'Actions for dba'), 'Archive');
    await submit(ann, 'Archive');
    await sees(bob, 'No workers yet');
    const start = { worker: 'dba', desiredState: 'DESIRED_STATE_RUNNING' };
    expect((await rejectionOf(owner.client(WorkerServiceDefinition).setDesiredState(start))).code).to.equal(
      'worker.archived',
    );
    expect(
      (await owner.client(ChannelServiceDefinition).getChannel({ channel: 'general' })).channel.workers,
    ).to.deep.equal([]);

    await bob.getByLabel('Show archived workers').check();
    await pick(button(bob, 'Actions for dba'), 'Restore');
    await button(row(ann, 'dba'), 'Start').waitFor();
  });

  it('get 30 minutes for 0.5 hours, and an error for half a machine', async () => {
    await visit('/machines/', [ann]);
    await button(ann, 'Add a machine').click();
    await dialog(ann).getByLabel('Number of machines').fill('1.5');
    await sees(dialog(ann), 'Give a whole number from 1 to 100,000.');
    await dialog(ann).getByLabel('Number of machines').fill('1');
    await dialog(ann).getByLabel('Valid for, hours').clear();
    await dialog(ann).getByLabel('Valid for, hours').pressSequentially('0.5');
    await button(ann, 'Get the install line').click();
    await submit(ann, 'Done');
    const [{ expireTime }] = (await owner.client(EnrolmentServiceDefinition).listEnrolmentTokens({})).enrolmentTokens;
    expect((expireTime - Date.now()) / 60_000).to.be.within(25, 30);
  });

  it('leave no key after a Cancel that came while it was being made', async () => {
    await visit('/settings/?tab=keys', [ann]);
    let release;
    const cancelled = new Promise((resolve) => (release = resolve));
    await ann.route('**/CreateApiKey', (route) => cancelled.then(() => route.continue()));
    await button(ann, 'Create').click();
    await dialog(ann).getByRole('textbox', { name: 'Name' }).fill('unwanted');
    await button(dialog(ann), 'Create').click();
    await submit(ann, 'Cancel');
    release();
    await eventually(async () => {
      const { events } = await owner.client(AuditServiceDefinition).listEvents({});
      return events.some(({ action }) => action === 'identity.api_key.revoked');
    });
    await sees(ann, 'No keys');
  });
});
