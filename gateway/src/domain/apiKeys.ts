import { fromNow } from '@nythronix/kit/common/clock';
import type { Database } from '@nythronix/kit/service/store/database';
import { notFound } from '@nythronix/kit/common/errors';
import type { Page, PageRequest } from '@nythronix/kit/service/paging';
import type { Principal } from '@nythronix/kit/service/principal';
import { hasRole } from '@nythronix/kit/common/roles';
import { ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import type { CreateApiKeyRequest } from '@nythronix/proto/identity';
import { type Credential, credentialExists, type CredentialFilter } from '../store/credentials.ts';
import type { Credentials, Issued } from './credentials.ts';
import { DAY_MS } from './durations.ts';
import { lockCaller } from './members.ts';
import { revokeApiKeys } from './revocations.ts';
import { nameOf, scopesOf } from './typedValues.ts';

const DEFAULT_TTL_DAYS = 90;

export class ApiKeys {
  private readonly database: Database;
  private readonly credentials: Credentials;

  constructor(database: Database, credentials: Credentials) {
    this.database = database;
    this.credentials = credentials;
  }

  create(principal: Principal, request: CreateApiKeyRequest): Promise<Issued<'apiKey'>> {
    const { organizationId, id: subjectId } = principal;
    const details = { name: nameOf(request.name), scopes: scopesOf(request.scopes) };
    const ttlDays = request.ttlDays || DEFAULT_TTL_DAYS;
    const repeatable = { caller: principal, requestId: request.requestId, content: [details, ttlDays] };

    return this.database.transaction(async (tx) => {
      await lockCaller(tx, principal, 'ROLE_OPERATOR');
      const expiresAt = fromNow(tx.clock, ttlDays * DAY_MS);
      const draft = { kind: 'apiKey', organizationId, subjectId, details, expiresAt } as const;
      const issued = await this.credentials.issueOnce(tx, repeatable, () => draft);
      if (!issued.isRepeat) {
        tx.audit(organizationId, principal, {
          action: 'identity.api_key.created',
          subjectId: issued.credential.id,
          details: { name: details.name, scopes: details.scopes.join(','), ttl_days: ttlDays },
        });
      }
      return issued;
    });
  }

  list(principal: Principal, page: PageRequest): Promise<Page<Credential<'apiKey'>>> {
    return this.credentials.list(keysOpenTo(principal), page);
  }

  async revoke(principal: Principal, id: string): Promise<void> {
    const { organizationId } = principal;
    const filter = { ...keysOpenTo(principal), id };
    await this.database.transaction(async (tx) => {
      if (!(await credentialExists(tx, filter))) throw notFound('api_key.not_found');
      await revokeApiKeys(tx, principal, { id });
    });
    await this.database.outbox.tried(ApprovalInternalServiceDefinition, organizationId);
  }
}

function keysOpenTo(principal: Principal): CredentialFilter<'apiKey'> {
  const subjectId = hasRole(principal, 'ROLE_ADMIN') ? undefined : principal.id;
  return { kinds: ['apiKey'], organizationId: principal.organizationId, subjectId };
}
