import { randomUUID } from 'node:crypto';
import { button, openCabinet, openPage, sees } from '@nythronix/e2e/browser';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { OperatorServiceDefinition, SessionServiceDefinition } from '@nythronix/proto/identity';
import { expect } from 'chai';

describe('the ways in and out of an organization', () => {
  it("offers a link in the reader's other organization, and says why they are signed out of it", async () => {
    const mesh = await sharedMesh({ web: true });
    const [home, other] = await Promise.all([mesh.newOrganization(), mesh.newOrganization()]);
    const { email, password } = home.owner;
    const operators = other.owner.client(OperatorServiceDefinition);
    const { code } = await operators.inviteOperator({ requestId: randomUUID(), email });
    await mesh.anonymous(SessionServiceDefinition).acceptInvitation({ code, password });
    const { id } = await other.addChannel('theirs');
    const page = await openCabinet(mesh, home.owner, { path: `/?channel=${id}` });

    await page.getByRole('button', { name: 'Open in' }).click();
    await page.getByRole('heading', { name: '#theirs' }).waitFor();
    await operators.updateOperator({ operator: email, active: false });

    await sees(page, 'an admin deactivated you in that organization');
  });

  it('shows no form where sign-up is closed', async () => {
    const page = await openPage(`${(await sharedMesh({ web: true })).url}/sign-up/`);
    await sees(page, 'People join this server by invitation.');
    expect(await button(page, 'Sign up').count()).to.equal(0);
  });
});
