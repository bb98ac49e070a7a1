import { fromNow } from '@nythronix/kit/common/clock';
import type { Database } from '@nythronix/kit/service/store/database';
import { NyxError, refused } from '@nythronix/kit/common/errors';
import type { Sealer } from '@nythronix/kit/service/sealer';
import { lockOrganization } from '../../store/organizations.ts';
import type { Sessions, Started, Visitor } from '../sessions.ts';
import { admit } from './admission.ts';
import type { Challenge, OpenIdClient } from './openIdClient.ts';
import type { Providers } from './providers.ts';

const ATTEMPT_TTL_MS = 15 * 60_000;

/** A sign-in under way. The browser keeps it, sealed, so that any replica can finish it. */
interface Attempt extends Challenge {
  organizationId: string;
  issuer: string;
  next: string;
  expiresAtMs: number;
}

interface Parts {
  database: Database;
  providers: Providers;
  client: OpenIdClient;
  sessions: Sessions;
  sealer: Sealer;
  sessionTtlMs: number;
  allowsSignUp: boolean;
}

/** The way to the provider and back. */
export class SignOnFlow {
  private readonly parts: Parts;

  constructor(parts: Parts) {
    this.parts = parts;
  }

  async begin(organizationId: string, next: string): Promise<{ url: URL; sealedAttempt: string; expiresAt: Date }> {
    const { providers, client, sealer } = this.parts;
    const provider = await providers.require(organizationId);
    const { url, challenge } = await client.begin(provider);
    const expiresAt = fromNow(this.parts.database.clock, ATTEMPT_TTL_MS);
    const attempt: Attempt = {
      ...challenge,
      organizationId,
      issuer: provider.issuer,
      next,
      expiresAtMs: expiresAt.getTime(),
    };
    return { url, sealedAttempt: sealer.seal(JSON.stringify(attempt)), expiresAt };
  }

  async finish(sealedAttempt: string, answer: URL, visitor: Visitor): Promise<Started & { next: string }> {
    const { database, providers, client, sessions, sealer, sessionTtlMs: ttlMs } = this.parts;
    const attempt = JSON.parse(sealer.open(sealedAttempt) ?? 'null') as Attempt | null;
    if (attempt?.state !== answer.searchParams.get('state') || attempt.expiresAtMs < database.clock.now().getTime())
      throw expired();
    const { organizationId, issuer, next } = attempt;
    const asked = await providers.require(organizationId);
    if (asked.issuer !== issuer) throw expired();
    const person = await client.finish(asked, answer.search, attempt);

    const started = await database.transaction(async (tx) => {
      await lockOrganization(tx, organizationId);
      // An owner may have changed the settings while the provider answered.
      const provider = await providers.require(organizationId, tx);
      if (provider.issuer !== issuer) throw expired();
      const accountId = await admit(tx, organizationId, provider, person, this.parts.allowsSignUp);
      if (accountId instanceof NyxError) return accountId;
      return sessions.start(tx, { accountId, organizationId, visitor, method: 'single_sign_on', ttlMs });
    });
    if (started instanceof NyxError) throw started;
    return { ...started, next };
  }
}

function expired(): NyxError {
  return refused('sso.expired');
}
