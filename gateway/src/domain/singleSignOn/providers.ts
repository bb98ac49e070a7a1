import type { Database } from '@nythronix/kit/service/store/database';
import { conflict, invalid, notFound } from '@nythronix/kit/common/errors';
import { digestOf } from '@nythronix/kit/client/ids';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { Sealer } from '@nythronix/kit/service/sealer';
import { IdentityProvider, type SetSingleSignOnRequest } from '@nythronix/proto/identity';
import { applyEdit, isSameValue } from '@nythronix/kit/common/edits';
import { liveCredentials, revokeCredentials } from '../../store/credentials.ts';
import { activeOwners, operatorsKnownToProvider, updateMembership } from '../../store/memberships.ts';
import { deleteProvider, findProvider, insertProvider, onlyProvider } from '../../store/providers.ts';
import { describeRights, lockCaller } from '../members.ts';
import { changeOperator } from '../operators.ts';
import { domainsOf } from './domains.ts';
import { doGroupsDecide, mappingsOf, VIEWER } from './groupMappings.ts';
import type { OpenIdClient, Provider } from './openIdClient.ts';

/** Each organization's identity provider. Whoever sets it decides who gets in, so only an owner does. */
export class Providers {
  private readonly database: Database;
  private readonly sealer: Sealer;
  private readonly client: OpenIdClient;

  constructor(database: Database, sealer: Sealer, client: OpenIdClient) {
    this.database = database;
    this.sealer = sealer;
    this.client = client;
  }

  async settingsOf(organizationId: string): Promise<IdentityProvider | undefined> {
    return (await findProvider(this.database, organizationId))?.settings;
  }

  async onlyOrganizationId(): Promise<string | undefined> {
    return (await onlyProvider(this.database))?.organizationId;
  }

  async require(organizationId: string, session: Session = this.database): Promise<Provider> {
    const provider = await this.find(organizationId, session);
    if (!provider) throw notFound('sso.not_set_up');
    return provider;
  }

  async set(principal: Principal, request: SetSingleSignOnRequest): Promise<IdentityProvider> {
    const { organizationId } = principal;
    const given = { ...IdentityProvider.create(request.provider), clientSecret: request.clientSecret };
    const edited = (stored: IdentityProvider | undefined): typeof given =>
      applyEdit({ ...IdentityProvider.create(stored), clientSecret: '' }, given, request.edit);
    // The provider is asked before the lock is taken, since it may be slow.
    const wanted = edited(await this.settingsOf(organizationId));
    const typed = tidied(IdentityProvider.create(wanted));
    if (!typed.issuer || !typed.clientId) throw invalid('sso.invalid/incomplete');
    const settings = { ...typed, issuer: await this.client.check({ ...typed, clientSecret: '' }) };

    await this.database.transaction(async (tx) => {
      await lockCaller(tx, principal, 'ROLE_OWNER');
      const before = await this.find(organizationId, tx);
      if (!isSameValue(edited(before), wanted)) throw conflict('record.changed', { fields: 'provider' });
      // A stored secret is never sent to another provider.
      const isSameClient = before?.issuer === settings.issuer && before.clientId === settings.clientId;
      const clientSecret = wanted.clientSecret.trim() || (isSameClient ? before.clientSecret : '');
      if (!clientSecret) throw invalid('sso.invalid/secret');

      await deleteProvider(tx, organizationId);
      await insertProvider(tx, {
        organizationId,
        settings,
        sealedClientSecret: this.sealer.seal(clientSecret),
      });
      if (isSameClient && doGroupsDecide(before) && !doGroupsDecide(settings)) await takeBackGroupRights(tx, principal);
      if (!isSameClient) await updateMembership(tx, { organizationId }, { providerSubject: null });
      const isChanged =
        !before || digestOf(IdentityProvider.toJSON(before)) !== digestOf(IdentityProvider.toJSON(settings));
      if (isChanged) await endSessions(tx, principal, settings.required);
      tx.audit(organizationId, principal, { action: 'identity.single_sign_on.set', details: describe(settings) });
    });
    return settings;
  }

  remove(principal: Principal): Promise<void> {
    const { organizationId } = principal;
    return this.database.transaction(async (tx) => {
      await lockCaller(tx, principal, 'ROLE_OWNER');
      if (!(await findProvider(tx, organizationId))) return;
      await deleteProvider(tx, organizationId);
      await endSessions(tx, principal, false);
      tx.audit(organizationId, principal, { action: 'identity.single_sign_on.removed' });
    });
  }

  private async find(organizationId: string, session: Session): Promise<Provider | undefined> {
    const stored = await findProvider(session, organizationId);
    return stored ? { ...stored.settings, clientSecret: this.sealer.open(stored.sealedClientSecret) ?? '' } : undefined;
  }
}

function tidied(typed: IdentityProvider): IdentityProvider {
  return {
    ...typed,
    issuer: typed.issuer.trim(),
    clientId: typed.clientId.trim(),
    scopes: typed.scopes.flatMap((entry) => entry.split(/[\s,]+/)).filter(Boolean),
    groupsClaim: typed.groupsClaim.trim() || 'groups',
    mappings: mappingsOf(typed.mappings),
    allowedDomains: domainsOf(typed),
  };
}

/** Once no group is mapped, no sign-in would take away what the last group gave. */
async function takeBackGroupRights(tx: Transaction, principal: Principal): Promise<void> {
  for (const operator of await operatorsKnownToProvider(tx, principal.organizationId)) {
    if (operator.role !== 'ROLE_OWNER') await changeOperator(tx, principal, operator, { ...operator, ...VIEWER });
  }
}

/** Groups are read at sign-in, so new settings take a new sign-in. */
async function endSessions(
  tx: Transaction,
  { organizationId, credentialId }: Principal,
  isRequired: boolean,
): Promise<void> {
  const ownerIds = new Set((await activeOwners(tx, organizationId)).map(({ id }) => id));
  const sessions = await liveCredentials(tx, { kinds: ['session'], organizationId, exceptId: credentialId });
  for (const { id, subjectId, details } of sessions) {
    if (details.singleSignOn || (isRequired && !ownerIds.has(subjectId)))
      await revokeCredentials(tx, { kinds: ['session'], id });
  }
}

function describe(settings: IdentityProvider): Record<string, string | boolean> {
  const mappings = settings.mappings.map((mapping) => ({ group: mapping.group, ...describeRights(mapping) }));
  return {
    issuer: settings.issuer,
    client_id: settings.clientId,
    groups_claim: settings.groupsClaim,
    mappings: JSON.stringify(mappings),
    admit_unmapped: settings.admitUnmapped,
    allowed_domains: settings.allowedDomains.join(','),
    required: settings.required,
    trust_email: settings.trustEmail,
  };
}
