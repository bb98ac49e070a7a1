import { randomUUID } from 'node:crypto';
import { button, goTo, openCabinet, openPage, pick, say, sees, submit, timeline } from '@nythronix/e2e/browser';
import { eventually } from '@nythronix/e2e/eventually';
import { startMesh } from '@nythronix/e2e/mesh';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { OperatorServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';

describe("the cabinet's connection and session", () => {
  let mesh, organization, operator, page;

  /** Past the gateway, so that it works while that is down. */
  const post = (text) =>
    mesh
      .internal(ChannelServiceDefinition, organization.owner.principal)
      .sendMessage({ requestId: randomUUID(), channel: 'general', text });
  const linesIn = async (tab) => (await timeline(tab).innerText()).match(/line \d+/g);

  before(async () => {
    mesh = await startMesh({ web: true, without: ['supervisor', 'svc-memory'], env: { NYX_MODE: 'saas' } });
    organization = await mesh.newOrganization();
    operator = await organization.invite();
    page = await openCabinet(mesh, operator);
  });

  it('says that it is offline while the gateway is down, keeps what was typed, and catches up exactly', async () => {
    await post('line 1');
    await sees(timeline(page), 'line 1');

    await mesh.kill('gateway');
    await sees(page, 'You are offline.');
    await post('line 2');
    await post('line 3');
    await say(page, 'line 5');
    await sees(page.getByRole('alert'), 'The server is not answering.');
    await mesh.restart('gateway');
    await post('line 4');

    await page.getByText('You are offline.').waitFor({ state: 'detached' });
    await button(page, 'Send').click();
    await sees(timeline(page), 'line 5');
    expect(await linesIn(page)).to.deep.equal(['line 1', 'line 2', 'line 3', 'line 4', 'line 5']);
  });

  it('keeps ten tabs live, also after the one that holds the stream is closed', async () => {
    const tabs = [page];
    while (tabs.length < 10) {
      const tab = await page.context().newPage();
      await tab.goto(mesh.url);
      await sees(timeline(tab), 'line 5');
      tabs.push(tab);
    }
    await say(page, 'line 6');
    for (const tab of tabs) await sees(timeline(tab), 'line 6');

    await tabs.pop().close({ runBeforeUnload: true });
    await post('line 7');

    for (const tab of tabs) await eventually(async () => expect(await linesIn(tab)).to.have.length(7));
    for (const tab of tabs.slice(1).reverse()) await tab.close({ runBeforeUnload: true });
  });

  it('shows a failure with a way to try again', async () => {
    await mesh.kill('svc-audit');
    await goTo(page, 'Audit');
    await button(page, 'Try again').waitFor();
    await mesh.restart('svc-audit');
    await button(page, 'Try again').click();
    await sees(page, 'chat.channel.created');
  });

  it('leaves for the sign-in page when its operator is deactivated', async () => {
    await organization.owner.client(OperatorServiceDefinition).updateOperator({ operator: operator.id, active: false });
    await sees(page, 'Sign in to Nythronix');
  });

  it('signs up in SaaS mode, makes a second organization, switches back and signs out', async () => {
    const visitor = await openPage(mesh.url);
    await visitor.getByRole('link', { name: 'Create an organization' }).click();
    await visitor.getByLabel('Organization').fill('Acme');
    await visitor.getByLabel('Email').fill('ada@example.com');
    await visitor.getByLabel('Password').fill('a long password');
    await button(visitor, 'Sign up').click();
    await pick(button(visitor, 'Acme'), 'New organization');
    expect(await visitor.evaluate('document.cookie')).to.equal('');
    expect((await visitor.context().cookies())[0]).to.include({ httpOnly: true, sameSite: 'Strict' });

    await visitor.getByRole('dialog').getByLabel('Name').fill('Globex');
    await submit(visitor, 'Create');
    await pick(button(visitor, 'Globex'), 'Acme');
    await button(visitor, 'Acme').waitFor();
    await pick(visitor.getByTitle('Account menu'), 'Sign out');

    await sees(visitor, 'Sign in to Nythronix');
    expect(await visitor.context().cookies()).to.deep.equal([]);
  });
});
