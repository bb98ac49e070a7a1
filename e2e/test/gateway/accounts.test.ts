import { randomUUID } from 'node:crypto';
import { eventually } from '@nythronix/e2e/eventually';
import { sharedMesh } from '@nythronix/e2e/mesh';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import { TestOperator } from '@nythronix/e2e/TestOperator';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import { ChannelServiceDefinition } from '@nythronix/proto/chat';
import { AgentServiceDefinition, MachineServiceDefinition } from '@nythronix/proto/exec';
import {
  ApiKeyServiceDefinition,
  EnrolmentServiceDefinition,
  OperatorServiceDefinition,
  SessionServiceDefinition,
} from '@nythronix/proto/identity';
import { expect } from 'chai';
import { codeOf, createKey, openStream } from './support/calls.ts';

describe('identity', () => {
  let mesh: TestMesh;
  let team: TestOrganization;
  const anonymous = () => mesh.anonymous(SessionServiceDefinition);
  const sessionOf = (token?: string) => mesh.connect(token).client(SessionServiceDefinition);
  const operators = (caller = team.owner) => caller.client(OperatorServiceDefinition);
  const newEmail = () => `${randomUUID()}@example.com`;

  before(async () => {
    mesh = await sharedMesh();
    team = await mesh.newOrganization();
  });

  describe('a session', () => {
    it('starts with an email as people type it, and ends with its streams at sign-out', async () => {
      const { email, password } = team.owner;
      const { signedIn } = await anonymous().signIn({ email: ` ${email.toUpperCase()}\r\n`, password });
      const { ending } = await openStream(mesh.connect(signedIn!.token));
      await sessionOf(signedIn!.token).signOut({});
      expect(await ending).to.equal('auth.invalid');
      expect(await codeOf(sessionOf(signedIn!.token).getSelf({}))).to.equal('auth.invalid');
    });

    it('is refused alike for a wrong password and an unknown email', async () => {
      for (const email of [team.owner.email, newEmail()]) {
        expect(await codeOf(anonymous().signIn({ email, password: 'not the password' }))).to.equal(
          'auth.wrong_password',
        );
      }
    });

    it('ends when the password is changed in another', async () => {
      const { email, password, token } = await team.invite();
      const other = sessionOf((await anonymous().signIn({ email, password })).signedIn!.token);
      expect(await codeOf(other.changePassword({ currentPassword: password, newPassword: 'short' }))).to.equal(
        'auth.weak_password',
      );
      await other.changePassword({ currentPassword: password, newPassword: 'новый пароль' });
      expect(await codeOf(sessionOf(token).getSelf({}))).to.equal('auth.invalid');
      expect((await other.listSessions({})).sessions.map(({ current }) => current)).to.deep.equal([true]);
      await anonymous().signIn({ email, password: 'новый пароль'.normalize('NFD') });
    });

    it('passes to the CLI by a code that works once, and not after its session has ended', async () => {
      const operator = await team.invite();
      const session = operator.client(SessionServiceDefinition);
      const { code } = await session.createLoginCode({});
      expect((await anonymous().redeemLoginCode({ code })).signedIn?.operator?.id).to.equal(operator.id);
      expect(await codeOf(anonymous().redeemLoginCode({ code }))).to.equal('auth.invalid_code');

      const second = await session.createLoginCode({});
      await session.signOut({});
      expect(await codeOf(anonymous().redeemLoginCode(second))).to.equal('auth.invalid_code');
    });
  });

  describe('an invitation', () => {
    it('is made once for a request_id, and spent once by those who race for it', async () => {
      const request = { requestId: randomUUID(), email: newEmail(), categories: ['DB, network'] };
      const { code } = await operators().inviteOperator(request);
      expect(await operators().inviteOperator(request)).to.include({ code });
      expect(await codeOf(sessionOf(code).getSelf({}))).to.equal('auth.invalid');

      const attempts = await Promise.allSettled([1, 2, 3].map(() => TestOperator.accept(mesh, code)));
      const joined = attempts.flatMap((attempt) =>
        attempt.status === 'fulfilled' ? [attempt.value.principal.categories] : [],
      );
      expect(joined).to.deep.equal([['db', 'network']]);
    });

    it('never sets the password of an account that exists, which then holds a role in each organization', async () => {
      const other = await mesh.newOrganization();
      const { email, password } = other.owner;
      const { code } = await operators().inviteOperator({ requestId: randomUUID(), email, role: 'ROLE_VIEWER' });
      expect(await codeOf(anonymous().acceptInvitation({ code, password: 'a new password' }))).to.equal(
        'auth.wrong_password',
      );
      const { signedIn } = await anonymous().acceptInvitation({ code, password });
      expect(signedIn?.operator?.role).to.equal('ROLE_VIEWER');

      const switched = await sessionOf(signedIn?.token).switchOrganization({ organizationId: other.id });
      expect(switched.signedIn?.operator?.role).to.equal('ROLE_OWNER');
      expect(await codeOf(operators().resetPassword({ operator: email }))).to.equal('operator.shared_account');
    });

    it('is the only way in when self-hosted', async () => {
      const request = { requestId: randomUUID(), email: newEmail(), password: 'long enough', organizationName: 'New' };
      expect(await codeOf(anonymous().signUp(request))).to.equal('auth.sign_up_closed');
    });
  });

  describe('operators', () => {
    it("stay within their rank: an admin can't touch an owner, make one, or widen their own categories", async () => {
      const admin = await team.invite({ role: 'admin', categories: ['db'] });
      const asAdmin = operators(admin);
      const refusals = [
        await codeOf(asAdmin.updateOperator({ operator: team.owner.id, active: false })),
        await codeOf(asAdmin.resetPassword({ operator: team.owner.id })),
        await codeOf(asAdmin.updateOperator({ operator: admin.id, role: 'ROLE_OWNER' })),
        await codeOf(asAdmin.inviteOperator({ requestId: randomUUID(), email: newEmail(), role: 'ROLE_OWNER' })),
      ];
      expect(new Set(refusals)).to.have.keys('operator.outranked');
      const widening = asAdmin.updateOperator({ operator: admin.id, categories: { categories: [] } });
      expect(await codeOf(widening)).to.equal('operator.own_categories');
    });

    it('keep an owner, even when two step down at once', async () => {
      const organization = await mesh.newOrganization();
      const owners = [organization.owner, await organization.invite({ role: 'owner' })];
      const outcomes = owners.map((owner) =>
        operators(owner)
          .updateOperator({ operator: owner.id, role: 'ROLE_ADMIN' })
          .then(
            () => 'done',
            (error: { code: string }) => error.code,
          ),
      );
      expect(await Promise.all(outcomes)).to.have.members(['done', 'operator.last_owner']);
    });

    it('lose sessions, streams, keys, invitations and enrolment tokens when deactivated, for good', async () => {
      const admin = await team.invite({ role: 'admin' });
      const key = mesh.connect((await createKey(admin)).token);
      const { code } = await operators(admin).inviteOperator({ requestId: randomUUID(), email: newEmail() });
      const { token } = await admin
        .client(EnrolmentServiceDefinition)
        .createEnrolmentToken({ requestId: randomUUID() });
      const streams = [await openStream(admin), await openStream(key)];

      await operators().updateOperator({ operator: admin.email, active: false });
      for (const { ending } of streams) expect(await ending).to.equal('auth.invalid');
      const signIn = () => anonymous().signIn({ email: admin.email, password: admin.password });
      expect(await codeOf(signIn())).to.equal('auth.deactivated');

      await operators().updateOperator({ operator: admin.email, active: true });
      await signIn();
      expect(await codeOf(operators(admin).listOperators({}))).to.equal('auth.invalid');
      expect(await codeOf(key.client(OperatorServiceDefinition).listOperators({}))).to.equal('auth.invalid');
      expect(await codeOf(anonymous().previewInvitation({ code }))).to.equal('invitation.invalid');
      const enrolling = mesh
        .anonymous(EnrolmentServiceDefinition)
        .enrol({ requestId: randomUUID(), token, name: 'late' });
      expect(await codeOf(enrolling)).to.equal('enrolment.invalid');
      await eventually(async () => {
        const { events } = await team.owner
          .client(AuditServiceDefinition)
          .listEvents({ filter: { subjectId: admin.id } });
        expect(events.map(({ action }) => action)).to.include.members([
          'identity.operator.deactivated',
          'identity.operator.reactivated',
        ]);
      });
    });

    it('feel a new role at once, in their keys too', async () => {
      const operator = await team.invite();
      const key = mesh.connect((await createKey(operator)).token);
      const post = (caller: Pick<TestOperator, 'client'>) =>
        caller
          .client(ChannelServiceDefinition)
          .sendMessage({ requestId: randomUUID(), channel: 'general', text: 'Hello' });
      await Promise.all([post(operator), post(key)]);
      const { ending } = await openStream(operator);

      await operators().updateOperator({ operator: operator.id, role: 'ROLE_VIEWER' });
      expect([await codeOf(post(operator)), await codeOf(post(key))]).to.deep.equal([
        'auth.forbidden',
        'auth.forbidden',
      ]);
      expect(await ending).to.equal('service.rights_changed');
    });

    it('lose their password, sessions and lockout as soon as an admin resets it', async () => {
      const { email, token, password } = await team.invite();
      const signIn = (password: string) => codeOf(anonymous().signIn({ email, password }));
      await Promise.all(Array.from({ length: 10 }, () => signIn('a wrong guess')));
      expect(await signIn(password)).to.equal('auth.too_many_attempts');

      const { code } = await operators().resetPassword({ operator: email });

      expect(await codeOf(sessionOf(token).getSelf({}))).to.equal('auth.invalid');
      for (const old of [password, 'ended']) expect(await signIn(old)).to.equal('auth.wrong_password');
      await anonymous().acceptInvitation({ code, password: 'another password' });
      await anonymous().signIn({ email, password: 'another password' });
    });
  });

  describe('an API key', () => {
    it('reaches its scopes and no further', async () => {
      const key = mesh.connect((await createKey(team.owner, ['Read'])).token);
      expect((await key.client(ChannelServiceDefinition).listChannels({})).channels).to.have.length(1);
      expect(await codeOf(key.client(AuditServiceDefinition).listEvents({}))).to.equal('auth.forbidden');
      expect(await codeOf(createKey(team.owner, ['approve']))).to.equal('api_key.invalid_scope');
    });

    it('is stored, listed, audited and logged without its secret, as sessions and passwords are', async () => {
      const { id, token } = await createKey(team.owner);
      const seen = JSON.stringify([
        await team.owner.client(ApiKeyServiceDefinition).listApiKeys({}),
        await team.owner.client(AuditServiceDefinition).listEvents({}),
        await mesh.sql('SELECT * FROM identity_credentials WHERE organization_id = ?', [team.id]),
        await mesh.sql('SELECT * FROM identity_accounts WHERE id = ?', [team.owner.id]),
        mesh.logs('gateway'),
      ]);
      expect(seen).to.contain(id);
      for (const secret of [token.slice(-20), team.owner.token.slice(-20), team.owner.password])
        expect(seen).not.to.contain(secret);
    });

    it('is revoked by its maker or an admin, and its streams end', async () => {
      const [maker, colleague] = [await team.invite(), await team.invite()];
      const { id: apiKeyId, token } = await createKey(maker);
      const { ending } = await openStream(mesh.connect(token));
      expect(await codeOf(colleague.client(ApiKeyServiceDefinition).revokeApiKey({ apiKeyId }))).to.equal(
        'api_key.not_found',
      );
      await team.owner.client(ApiKeyServiceDefinition).revokeApiKey({ apiKeyId });
      expect(await ending).to.equal('auth.invalid');
    });

    it('expires, and its streams end', async () => {
      const { id, token } = await createKey(team.owner);
      await mesh.sql('UPDATE identity_credentials SET expires_at = UTC_TIMESTAMP(3) + INTERVAL 1 SECOND WHERE id = ?', [
        id,
      ]);
      const follow = async () => {
        for await (const _ of mesh.connect(token).client(AuditServiceDefinition).followEvents({}));
      };
      expect(await codeOf(follow())).to.equal('auth.invalid');
    });
  });

  describe('an enrolment token', () => {
    const enrol = (token: string, name: string, requestId = randomUUID()) =>
      mesh.anonymous(EnrolmentServiceDefinition).enrol({ requestId, token, name });
    const createToken = (uses: number) =>
      team.owner
        .client(EnrolmentServiceDefinition)
        .createEnrolmentToken({ requestId: randomUUID(), uses, labels: { role: 'web' } });

    it('gives its labels to as many machines as it has uses, however they race', async () => {
      const { token } = await createToken(3);
      const attempts = await Promise.allSettled([1, 2, 3, 4, 5, 6].map((number) => enrol(token, `web-${number}`)));
      expect(attempts.filter(({ status }) => status === 'fulfilled')).to.have.length(3);
      const { machines } = await team.owner.client(MachineServiceDefinition).listMachines({ selector: 'role=web' });
      expect(machines).to.have.length(3);
    });

    it('answers a repeated request with the same credential, which an admin can revoke at once', async () => {
      const [{ token }, requestId] = [await createToken(1), randomUUID()];
      const { machineId, credential } = await enrol(token, 'db-1', requestId);
      expect(await enrol(token, 'db-1', requestId)).to.include({ machineId, credential });

      const agent = mesh.connect(credential).client(AgentServiceDefinition);
      await agent.ping({});
      await team.owner.client(EnrolmentServiceDefinition).revokeMachine({ machineId });
      expect(await codeOf(agent.ping({}))).to.equal('auth.invalid');
    });
  });
});
