import { once } from 'node:events';
import { createServer } from 'node:http';
import { button, card, goTo, openCabinet, pick, row, say, sees, submit, timeline } from '@nythronix/e2e/browser';
import { atEndOfFile } from '@nythronix/e2e/cleanups';
import { freePort } from '@nythronix/e2e/freePort';
import { startMesh } from '@nythronix/e2e/mesh';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { IntegrationServiceDefinition } from '@nythronix/proto/chat';
import { SingleSignOnServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';
import { TestProvider } from '../gateway/support/TestProvider.ts';

describe("integrations, in the cabinet's settings", () => {
  let mesh, organization, page, receiverHost;
  let receiverStatus = 200;
  const dialog = () => page.getByRole('dialog');

  async function openTab(name) {
    await goTo(page, 'Settings');
    await page.getByRole('tab', { name }).click();
  }

  async function startCreating(tab, name) {
    await openTab(tab);
    await button(page, 'Create').click();
    await dialog().getByRole('textbox', { name: 'Name' }).fill(name);
  }

  before(async () => {
    const port = await freePort();
    const receiver = createServer((_request, response) => response.writeHead(receiverStatus).end());
    await once(receiver.listen(port, '127.0.0.1'), 'listening');
    atEndOfFile(() => receiver.close().closeAllConnections());
    receiverHost = `127.0.0.1:${port}`;

    const env = {
      NYX_NOTIFY_ALLOWED_HOSTS: receiverHost,
      NYX_NOTIFY_ATTEMPTS: '1',
      NYX_OIDC_ALLOWED_HOSTS: 'localhost',
    };
    mesh = await startMesh({ web: true, without: ['supervisor', 'svc-memory'], env });
    organization = await mesh.newOrganization();
    [page] = await Promise.all([openCabinet(mesh, organization.owner), organization.addMachine()]);
  });

  it('makes an alert webhook, and shows an alert as plain text, once, marked when it is resolved', async () => {
    await startCreating('Alerts', 'prometheus');
    await dialog().getByLabel('Channel').selectOption('#general');
    await button(dialog(), 'Create').click();
    await button(dialog(), 'Done').waitFor();
    const [url, secret] = await dialog().locator('pre').allTextContents();
    await submit(page, 'Done');
    await goTo(page, 'general');
    const summary = '**97%** <img src=x> [full](javascript:1)';
    async function send(status) {
      const alerts = [{ status, labels: { alertname: 'DiskFull' }, annotations: { summary } }];
      const headers = { authorization: `Bearer ${secret}`, 'content-type': 'application/json' };
      expect((await fetch(url, { method: 'POST', headers, body: JSON.stringify({ status, alerts }) })).ok).to.equal(
        true,
      );
    }

    await send('firing');
    await sees(timeline(page), /^firing/);
    await timeline(page)
      .getByRole('link', { name: /DiskFull/ })
      .click();
    const thread = page.getByRole('log', { name: 'Entries of the thread' });
    await sees(thread, summary);
    expect(await timeline(page).innerText()).to.not.include('(alert)');
    await send('resolved');

    await sees(thread, /^resolved/);
    expect(await thread.locator('b', { hasText: 'DiskFull' }).count()).to.equal(1);
  });

  it('makes, pauses and deletes a schedule', async () => {
    await startCreating('Schedules', 'backups');
    await dialog().getByLabel('Channel').selectOption('#general');
    await dialog().getByLabel('When').fill('08:00');
    await dialog().getByLabel('What to ask').fill('Check the backups.');
    await submit(page, 'Create');
    await sees(row(page, 'backups'), '08:00');

    await pick(button(page, 'Actions for backups'), 'Pause');
    await sees(row(page, 'backups'), 'paused');
    await pick(button(page, 'Actions for backups'), 'Delete');
    await submit(page, 'Delete');

    expect((await organization.owner.client(IntegrationServiceDefinition).listSchedules({})).schedules).to.deep.equal(
      [],
    );
  });

  it('tests a notification, and shows a failed delivery in the inbox and the settings', async () => {
    await startCreating('Notifications', 'pager');
    await dialog().getByLabel('Service').selectOption('Signed webhook');
    await dialog().getByLabel('URL').fill(`http://${receiverHost}/cards`);
    await button(dialog(), 'Create').click();
    await submit(page, 'Done');
    await pick(button(page, 'Actions for pager'), 'Send a test');
    await sees(page, 'The test was delivered.');

    receiverStatus = 503;
    await goTo(page, 'general');
    await say(page, `/run touch ${temporaryFolder()}/unheard`);
    await card(page, '/unheard').waitFor();

    await goTo(page, 'Approvals');
    await sees(page, 'Notifications to pager are failing');
    await page.getByRole('main').getByRole('link', { name: 'Settings' }).click();
    await pick(button(page, 'Actions for pager'), 'Deliveries');
    await sees(dialog().getByRole('row', { name: /^failed/ }), '503');
    await submit(page, 'Close');
  });

  it('sets up single sign-on with a mapped group, and turns it off', async () => {
    const service = organization.owner.client(SingleSignOnServiceDefinition);
    const stored = async () => (await service.getSingleSignOn({})).singleSignOn.provider;
    await openTab('Single sign-on');
    const provider = await TestProvider.start(await page.locator('pre').textContent());
    await page.getByLabel('Issuer URL').fill(provider.issuer);
    await page.getByLabel('Client ID').fill(provider.clientId);
    await page.getByLabel('Client secret').fill(provider.clientSecret);
    await button(page, 'Map a group').click();
    await page.getByRole('textbox', { name: 'Group', exact: true }).fill('dba');
    await page.getByLabel('Role').selectOption('Operator');
    expect(await page.getByRole('checkbox', { name: 'can approve anything' }).isChecked()).to.equal(false);
    await page.getByRole('checkbox', { name: 'db', exact: true }).check();
    await button(page, 'Save').click();

    await sees(page, 'Sign-in link');
    expect((await stored()).mappings).to.deep.equal([{ group: 'dba', role: 'ROLE_OPERATOR', categories: ['db'] }]);
    await button(page, 'Turn off').click();
    await submit(page, 'Turn off');
    expect(await stored()).to.equal(undefined);
  });
});
