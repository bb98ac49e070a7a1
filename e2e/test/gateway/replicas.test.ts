import { randomUUID } from 'node:crypto';
import { eventually } from '@nythronix/e2e/eventually';
import { startMesh } from '@nythronix/e2e/mesh';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOrganization } from '@nythronix/e2e/TestOrganization';
import { servicePrincipal } from '@nythronix/kit/service/principal';
import { AuditServiceDefinition } from '@nythronix/proto/audit';
import {
  ApiKeyServiceDefinition,
  HostServiceDefinition,
  OperatorServiceDefinition,
  SessionServiceDefinition,
  SingleSignOnServiceDefinition,
} from '@nythronix/proto/identity';
import { expect } from 'chai';
import { Metadata } from 'nice-grpc';
import { codeOf, createKey, openStream } from './support/calls.ts';
import { CookieJar } from './support/CookieJar.ts';
import { TestProvider } from './support/TestProvider.ts';

describe('two gateways in SaaS mode', () => {
  let mesh: TestMesh;
  let team: TestOrganization;
  let second: string;

  const from = (address: string) => ({ metadata: Metadata({ 'x-forwarded-for': address }) });

  before(async () => {
    mesh = await startMesh({
      only: ['gateway', 'svc-audit', 'svc-approval'],
      replicas: { gateway: 2, 'svc-audit': 2 },
      ownStores: true,
      env: { NYX_MODE: 'SaaS', NYX_SIGN_IN_ATTEMPTS: '2', NYX_LOG_LEVEL: 'debug', NYX_OIDC_ALLOWED_HOSTS: 'localhost' },
    });
    team = await mesh.newOrganization();
    second = `127.0.0.1:${mesh.process('gateway-2').spec.env.NYX_GRPC_PORT}`;
  });

  it('share one CA, though both started on an empty database', async () => {
    const urls = [mesh.url, `http://127.0.0.1:${mesh.process('gateway-2').spec.env.NYX_PORT}`];
    const [one, other] = await Promise.all(urls.map(async (url) => (await fetch(`${url}/ca.pem`)).text()));
    expect(one).to.contain('BEGIN CERTIFICATE').and.equal(other);
  });

  it('let people sign up, create organizations and switch between them', async () => {
    const request = {
      requestId: randomUUID(),
      email: 'Founder@example.com',
      password: 'long enough',
      organizationName: 'First',
    };
    const anonymous = mesh.anonymous(SessionServiceDefinition);
    const { signedIn } = await anonymous.signUp(request);
    expect((await anonymous.signUp(request)).signedIn?.organization).to.deep.equal(signedIn?.organization);
    expect(await codeOf(anonymous.signUp({ ...request, password: 'another password' }))).to.equal(
      'auth.wrong_password',
    );
    expect(await codeOf(anonymous.signUp({ ...request, requestId: randomUUID() }))).to.equal('account.exists');

    const session = mesh.connect(signedIn?.token, second).client(SessionServiceDefinition);
    const { organization } = await session.createOrganization({ requestId: randomUUID(), name: 'Second' });
    expect((await session.getSelf({})).organizations.map(({ name }) => name)).to.deep.equal(['First', 'Second']);
    const switched = await session.switchOrganization({ organizationId: organization?.id });
    expect(switched.signedIn?.organization?.name).to.equal('Second');
  });

  it('let an invited person in beside a stranger who signed up with their email, and keep the two apart', async () => {
    const anonymous = mesh.anonymous(SessionServiceDefinition);
    const email = 'colleague@example.com';
    const [theirs, mine] = ["the stranger's", "the colleague's"];
    const stranger = await anonymous.signUp({
      requestId: randomUUID(),
      email,
      password: theirs,
      organizationName: 'Squat',
    });
    const { code } = await team.owner
      .client(OperatorServiceDefinition)
      .inviteOperator({ requestId: randomUUID(), email });
    expect(await anonymous.previewInvitation({ code })).to.include({ setsPassword: false, allowsNewAccount: true });
    expect(await codeOf(anonymous.acceptInvitation({ code, password: mine }, from('10.9.0.1')))).to.equal(
      'auth.wrong_password',
    );

    const { signedIn } = await anonymous.acceptInvitation({ code, password: mine, newAccount: true }, from('10.9.0.2'));

    expect(signedIn?.operator?.id).not.to.equal(stranger.signedIn?.operator?.id);
    const signIn = (password: string, address: string, organization = '') =>
      anonymous.signIn({ email, password, organization }, from(address));
    expect((await signIn(mine, '10.9.0.3')).signedIn?.organization?.id).to.equal(team.id);
    expect((await signIn(theirs, '10.9.0.4')).signedIn?.organization?.name).to.equal('Squat');
    expect(await codeOf(signIn(theirs, '10.9.0.4', team.id))).to.equal('organization.not_found');
    // Those two sign-ins were guesses at the colleague's account, and used up this address's attempts at it.
    expect(await codeOf(signIn(mine, '10.9.0.4'))).to.equal('auth.too_many_attempts');
    await mesh.connect(stranger.signedIn?.token).client(SessionServiceDefinition).getSelf({});
  });

  it("give whoever joins through a provider their own account, whatever a stranger's sign-up or provider claimed", async () => {
    const provider = await TestProvider.start(`${mesh.url}/sso/callback`);
    const { issuer, clientId, clientSecret } = provider;
    async function joinNewOrganization(email: string, name: string) {
      const { owner } = await mesh.newOrganization();
      const { singleSignOn } = await owner
        .client(SingleSignOnServiceDefinition)
        .setSingleSignOn({ provider: { issuer, clientId }, clientSecret });
      await owner.client(OperatorServiceDefinition).inviteOperator({ requestId: randomUUID(), email });
      provider.people.set(name, { email, name, email_verified: true });
      const jar = new CookieJar();
      const loginPage = await jar.visit(await jar.visit(singleSignOn!.signInUrl));
      const login = { method: 'POST', body: new URLSearchParams({ login: name }) };
      await jar.visit(await jar.visit(await jar.visit(loginPage, login)));
      return (await mesh.connect(jar.sessionToken).client(SessionServiceDefinition).getSelf({})).operator!;
    }
    const signUp = { email: 'ann@example.com', password: 'long enough', organizationName: 'Squat' };
    await mesh.anonymous(SessionServiceDefinition).signUp({ requestId: randomUUID(), ...signUp }, from('10.9.1.1'));
    const claimed = await joinNewOrganization('bob@example.com', 'Stranger');

    expect((await joinNewOrganization('ann@example.com', 'Ann')).name).to.equal('Ann');
    expect((await joinNewOrganization('bob@example.com', 'Bob')).id).not.to.equal(claimed.id);
  });

  it("do not give the host's organization to a stranger who signed up with the owner's email", async () => {
    const ownerEmail = 'first-owner@example.com';
    const signUp = { requestId: randomUUID(), email: ownerEmail, password: 'long enough', organizationName: 'Squat' };
    const stranger = await mesh.anonymous(SessionServiceDefinition).signUp(signUp, from('10.9.2.1'));

    const host = mesh.internal(HostServiceDefinition, servicePrincipal('host', ''));
    const founded = await host.provisionOrganization({ requestId: randomUUID(), name: 'Real', ownerEmail });

    expect(founded.signedIn!.operator!.id).not.to.equal(stranger.signedIn!.operator!.id);
    expect(founded.ownerHasPassword).to.equal(false);
  });

  it("count wrong passwords together, and a stranger's guesses do not lock the person out", async () => {
    const { email, password } = team.owner;
    const clients = [mesh.server, second].map((server) =>
      mesh.connect(undefined, server).client(SessionServiceDefinition),
    );
    const guesses = [...clients, ...clients].map((client) =>
      codeOf(client.signIn({ email, password: 'a guess' }, from('192.0.2.1'))),
    );
    expect((await Promise.all(guesses)).filter((code) => code === 'auth.wrong_password')).to.have.length(2);
    expect(await codeOf(clients[0]!.signIn({ email, password }, from('192.0.2.1')))).to.equal('auth.too_many_attempts');
    await clients[0]!.signIn({ email, password }, from('192.0.2.2'));
  });

  it('carry one request id from the caller through the outbox, and give it back', async () => {
    // Audit events that are sent together go under the first one's id.
    await eventually(async () => (await mesh.sql('SELECT 1 FROM identity_outbox')).length === 0);
    const id = randomUUID();
    let returned: string | undefined;
    // This withdraws cards in a call of its own. Audit events of one moment share a call, and so an id.
    await team.owner.client(ApiKeyServiceDefinition).revokeApiKey(
      { apiKeyId: (await createKey(team.owner)).id },
      {
        metadata: Metadata({ 'x-request-id': id }),
        onTrailer: (trailer) => (returned = trailer.get('x-request-id')),
      },
    );
    expect(returned).to.equal(id);
    expect(mesh.logs('gateway')).to.contain(id);
    await eventually(() => expect(mesh.logs('svc-approval')).to.contain(id));
  });

  async function expectRevocationToSpread(): Promise<void> {
    const { id: apiKeyId, token } = await createKey(team.owner);
    const key = mesh.connect(token, second);
    const { ending } = await openStream(key);
    await team.owner.client(ApiKeyServiceDefinition).revokeApiKey({ apiKeyId });
    expect(await ending).to.equal('auth.invalid');
    expect(await codeOf(key.client(AuditServiceDefinition).listEvents({}))).to.equal('auth.invalid');
  }

  it("end a key's streams at one when it is revoked at the other", expectRevocationToSpread);

  it("go round a service's dead replica", async () => {
    await mesh.kill('svc-audit-2');
    const audit = team.owner.client(AuditServiceDefinition);
    await eventually(() => Promise.all([audit.listEvents({}), audit.listEvents({})]));
    for (let call = 0; call < 6; call++) expect((await audit.listEvents({})).events).not.to.be.empty;
  });

  it('still revoke, and check passwords, while Redis is away', async () => {
    await mesh.kill('redis');
    await expectRevocationToSpread();
    const { email, password } = team.owner;
    await mesh.anonymous(SessionServiceDefinition).signIn({ email, password });
  });

  it('tell a stream to call again when one stops, and the other serves on', async () => {
    const { ending } = await openStream(team.owner);
    await mesh.process('gateway').terminate();
    expect(await ending).to.equal('service.unavailable');
    await mesh.connect(team.owner.token, second).client(SessionServiceDefinition).getSelf({});
  });
});
