import { button, goTo, openCabinet, openPage, pick, row, sees, signIn, submit } from '@nythronix/e2e/browser';
import { eventually } from '@nythronix/e2e/eventually';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { rejectionOf } from '@nythronix/e2e/rejectionOf';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';

describe("the cabinet's sections", () => {
  let mesh, organization, page;
  const dialog = () => page.getByRole('dialog');
  const menuOf = (text) => row(page, text).getByRole('button', { name: /^Actions for/ });

  async function openSettings(tab) {
    await goTo(page, 'Settings');
    await page.getByRole('tab', { name: tab }).click();
  }

  async function takeSecret() {
    const secret = await dialog().locator('pre').textContent();
    await submit(page, 'Done');
    return secret;
  }

  before(async () => {
    mesh = await sharedMesh({ web: true });
    organization = await mesh.newOrganization();
    page = await openCabinet(mesh, organization.owner);
  });

  describe('Machines', () => {
    it('gives an install line, names a bad label, and revokes the line', async () => {
      await goTo(page, 'Machines');
      await sees(page, 'No machines yet');
      await button(page, 'Add a machine').click();
      await dialog().getByLabel('Labels').fill('web');
      await button(page, 'Get the install line').click();
      await sees(dialog(), '"web" is not key=value');
      await dialog().getByLabel('Labels').fill(' Role = Cache ,');
      await button(page, 'Get the install line').click();

      expect(await takeSecret()).to.include('curl');
      await button(row(page, 'role=cache'), 'Revoke').click();
      await submit(page, 'Revoke');
      expect(await row(page, 'role=cache').count()).to.equal(0);
    });

    it('lists a new machine by itself, relabels it, shows its commands and revokes it', async () => {
      const { facts } = await organization.addMachine({ name: 'db-1' });
      await sees(row(page, 'db-1'), 'online');
      await sees(row(page, 'db-1'), facts.runAs);
      await pick(menuOf('db-1'), 'Edit');
      await dialog().getByLabel('Labels').fill('role=db, env=prod');
      await submit(page, 'Save');
      await sees(row(page, 'db-1'), 'env=prod');

      await organization.owner.nyx(['exec', 'db-1', '--', 'uname', '-s']);
      await page.getByRole('link', { name: 'db-1' }).click();
      await page.getByRole('button', { name: /uname -s exit 0/ }).click();
      await page.locator('pre', { hasText: 'Linux' }).waitFor();

      await pick(button(page, 'Actions for db-1'), 'Revoke');
      await submit(page, 'Revoke');
      await sees(page, 'revoked');
    });
  });

  describe('Operators', () => {
    const email = `grace-${Date.now()}@example.com`;
    let guest;

    async function choosePassword(url, password) {
      await guest.goto(url);
      await guest.getByLabel('Password').fill(password);
      await button(guest, 'Continue').click();
      await sees(guest, '#general');
    }

    it('invites someone, who joins by the link', async () => {
      await goTo(page, 'Operators');
      await button(page, 'Invite').click();
      await dialog().getByLabel('Email').fill(email);
      const anything = dialog().getByRole('checkbox', { name: 'can approve anything' });
      for (const isTicked of [false, true, false]) {
        await dialog().getByRole('checkbox', { name: 'db' }).setChecked(isTicked);
        expect(await anything.evaluate((box) => [box.checked, box.form.checkValidity()])).to.deep.equal([
          false,
          isTicked,
        ]);
      }
      await anything.check();
      await button(dialog(), 'Invite').click();
      const url = await takeSecret();
      await sees(row(page, email), 'can approve anything');

      guest = await openPage('about:blank');
      await choosePassword(url, 'the first password');
    });

    it('resets their password, which they then change themselves', async () => {
      await page.reload();
      await pick(menuOf(email), 'Reset the password');
      await button(dialog(), 'Reset the password').click();
      await choosePassword(await takeSecret(), 'the second password');

      await guest.goto(`${mesh.url}/settings/?tab=account`);
      await sees(guest, 'this one');
      await guest.getByLabel('Present password').fill('the second password');
      await guest.getByLabel('New password').fill('the third password');
      await button(guest, 'Change the password').click();
      await sees(guest, 'Saved');

      await pick(guest.getByTitle('Account menu'), 'Sign out');
      await guest.getByLabel('Email').fill(email);
      await guest.getByLabel('Password').fill('the second password');
      await button(guest, 'Sign in').click();
      await sees(guest, 'The email or the password is wrong.');
      await signIn(guest, { email, password: 'the third password' });
    });

    it('deactivates them, but not the last owner', async () => {
      await pick(menuOf(email), 'Deactivate');
      await submit(page, 'Deactivate');
      await sees(row(page, email), 'deactivated');
      await sees(guest, 'Sign in to Nythronix');

      await pick(menuOf(organization.owner.email), 'Deactivate');
      await button(dialog(), 'Deactivate').click();
      await sees(dialog(), 'The last owner must stay.');
      await submit(page, 'Cancel');
    });
  });

  describe('Settings', () => {
    it('tries a command, and judges it anew once a rule is saved', async () => {
      await openSettings('Policy');
      await page.getByRole('textbox', { name: 'Try a command' }).fill('/opt/app/health');
      await sees(page, 'Needs approval');

      await page.getByLabel('Commands that count as reads').fill('\n  /opt/app/health  \r\n\n');
      await button(page, 'Save').click();

      await sees(page, 'Runs at once');
    });

    it('keeps a bad rule in its field, and names what is wrong', async () => {
      await page.getByLabel('Commands that never run').fill('ls | rm');
      await button(page, 'Save').click();
      await sees(page.getByRole('alert'), 'must be one command');
      expect(await page.getByLabel('Commands that never run').inputValue()).to.equal('ls | rm');
    });

    it('makes and deletes a preset, by keyboard alone', async () => {
      await page.getByRole('tab', { name: 'Policy' }).focus();
      await page.keyboard.press('ArrowRight');
      await button(page, 'Create').press('Enter');
      await dialog().locator('input:focus').waitFor();
      await page.keyboard.type('Kafka\tMind the consumer lag.\t\n');
      await sees(row(page, 'Kafka'), 'Mind the consumer lag.');
      await page.locator('button:focus', { hasText: 'Create' }).waitFor();

      await menuOf('Kafka').press('Enter');
      await page.getByRole('menuitem', { name: 'Delete' }).press('Enter');
      await button(dialog(), 'Delete').press('Enter');
      await row(page, 'Kafka').waitFor({ state: 'detached' });
    });

    it('shows an API key once, and revokes it', async () => {
      await openSettings('API keys');
      await button(page, 'Create').click();
      await dialog().getByLabel('Name').fill('deploys');
      await button(dialog(), 'Create').click();
      const token = await takeSecret();
      const channels = mesh.connect(token).client(ChannelServiceDefinition);
      expect((await channels.listChannels({})).channels).to.have.length(1);
      expect(await page.content()).not.to.include(token);

      await button(row(page, 'deploys'), 'Revoke').click();
      await submit(page, 'Revoke');

      expect(await rejectionOf(channels.listChannels({}))).to.include({ code: 'auth.invalid' });
    });

    it('renames the organization', async () => {
      await openSettings('Organization');
      await page.getByLabel('Name').fill('Night shift');
      await button(page, 'Save').click();
      await button(page, 'Night shift').waitFor();
    });
  });

  describe('Audit', () => {
    const actions = () => page.getByRole('table').getByRole('button').allInnerTexts();

    it('filters by action and by day, and keeps the filter in the address', async () => {
      await goTo(page, 'Audit');
      await page.getByPlaceholder('All').fill(' Identity.API_key.created ');
      await eventually(async () => expect(await actions()).to.deep.equal(['identity.api_key.created']));
      await page.reload();
      await eventually(async () => expect(await actions()).to.deep.equal(['identity.api_key.created']));

      await page.getByLabel('To', { exact: true }).fill('2020-01-01');
      await sees(page, 'No events match');
    });

    it('names the event at which the chain was edited', async () => {
      const edit = "UPDATE audit_events SET actor_name = 'someone else' WHERE organization_id = ? AND sequence = 3";
      await mesh.sql(edit, [organization.id]);
      await button(page, 'Check again').click();
      await sees(page, 'The chain is broken at event 3.');
    });
  });

  describe('the account menu', () => {
    it('remembers the chosen theme and language', async () => {
      await pick(page.getByTitle('Account menu'), 'Dark');
      await pick(page.getByTitle('Account menu'), 'Русский');
      await page.getByRole('link', { name: 'Операторы' }).waitFor();
      await page.locator('html[lang=ru][data-mantine-color-scheme=dark]').waitFor();
    });
  });
});
