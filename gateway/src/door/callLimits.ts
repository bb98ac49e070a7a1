import { exhausted, hasCode, type NyxError } from '@nythronix/kit/common/errors';
import { phrase } from '@nythronix/kit/common/phrase';
import type { Principal } from '@nythronix/kit/service/principal';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import type { Settings } from '../settings.ts';

const WINDOW_SECS = 10;
const ORGANIZATION_OPEN_FACTOR = 5;

type Limited = 'address' | 'credential' | 'organization';

/** A caller with no credential is known by their address. */
export function strangerAt(address: string): Principal {
  return { kind: 'ACTOR_KIND_UNSPECIFIED', id: address, name: '', organizationId: '' };
}

/**
 * Those who share a limit: an organization's operators, its keys, its workers or its agents. They are kept apart
 * so that a runaway script or a reconnecting fleet never locks out the people who must deal with it.
 */
export function groupOf({ kind, id, organizationId }: Principal): string {
  return `${kind} ${organizationId || id}`;
}

/** What one caller or organization may ask of this gateway. It is counted in memory, to cost no round trip. */
export class CallLimits {
  private readonly callerRate: RateLimiterMemory;
  private readonly organizationRate: RateLimiterMemory;
  private readonly unknownTokens: RateLimiterMemory;
  private readonly maxOpen: number;
  private readonly open = new Map<string, number>();

  constructor(settings: Settings) {
    const limiter = (perSec: number): RateLimiterMemory =>
      new RateLimiterMemory({ points: Math.ceil(perSec * WINDOW_SECS), duration: WINDOW_SECS });
    this.callerRate = limiter(settings.NYX_CREDENTIAL_CALLS_PER_SEC);
    this.organizationRate = limiter(settings.NYX_ORGANIZATION_CALLS_PER_SEC);
    this.unknownTokens = limiter(settings.NYX_CREDENTIAL_CALLS_PER_SEC);
    this.maxOpen = settings.NYX_CREDENTIAL_OPEN_CALLS;
  }

  /** Counts a call, and returns the way to say that it has ended. */
  async enter(principal: Principal): Promise<() => void> {
    const { kind, id, credentialId = id, organizationId } = principal;
    const caller = kind === 'ACTOR_KIND_UNSPECIFIED' ? 'address' : 'credential';
    const group = groupOf(principal);
    await count(this.callerRate, credentialId, caller);
    if (organizationId) await count(this.organizationRate, group, 'organization');

    // Every agent holds a stream, and a fleet may be of any size.
    const holders = organizationId && kind !== 'ACTOR_KIND_AGENT' ? [credentialId, group] : [credentialId];
    this.requireRoom(credentialId, this.maxOpen, caller);
    if (holders.length > 1) this.requireRoom(group, this.maxOpen * ORGANIZATION_OPEN_FACTOR, 'organization');
    this.addOpen(holders, 1);
    return () => this.addOpen(holders, -1);
  }

  /** A token that is not in memory costs a query, so an address that keeps sending bad ones gets no more. */
  async lookUp<Found>(address: string, query: () => Promise<Found>): Promise<Found> {
    const used = await this.unknownTokens.get(address);
    if (used?.remainingPoints === 0 && used.msBeforeNext > 0) throw tooMany(this.unknownTokens, 'address', used);
    return query().catch(async (error: unknown) => {
      if (hasCode(error, 'auth.invalid')) await this.unknownTokens.penalty(address);
      throw error;
    });
  }

  private requireRoom(key: string, max: number, whose: Limited): void {
    if ((this.open.get(key) ?? 0) < max) return;
    throw exhausted('request.rate_limited/open', { whose: phrase(`limited.${whose}`), limit: max });
  }

  private addOpen(keys: string[], change: number): void {
    for (const key of keys) {
      const open = (this.open.get(key) ?? 0) + change;
      if (open > 0) this.open.set(key, open);
      else this.open.delete(key);
    }
  }
}

async function count(limiter: RateLimiterMemory, key: string, whose: Limited): Promise<void> {
  try {
    await limiter.consume(key);
  } catch (refusal) {
    throw refusal instanceof RateLimiterRes ? tooMany(limiter, whose, refusal) : refusal;
  }
}

function tooMany({ points }: RateLimiterMemory, whose: Limited, { msBeforeNext }: RateLimiterRes): NyxError {
  const rate = { limit: points, window: WINDOW_SECS, secs: Math.ceil(msBeforeNext / 1000) };
  return exhausted('request.rate_limited', { whose: phrase(`limited.${whose}`), ...rate });
}
