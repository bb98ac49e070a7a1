import { exhausted } from '@nythronix/kit/errors';
import type { Principal } from '@nythronix/kit/principal';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import type { Settings } from '../settings.ts';

const WINDOW_SECS = 10;
const ORGANIZATION_OPEN_FACTOR = 5;

/** What one caller or organization may ask of this gateway. It is counted in memory, to cost no round trip. */
export class CallLimits {
  private readonly callerRate: RateLimiterMemory;
  private readonly organizationRate: RateLimiterMemory;
  private readonly maxOpen: number;
  private readonly open = new Map<string, number>();

  constructor(settings: Settings) {
    const limiter = (perSec: number): RateLimiterMemory =>
      new RateLimiterMemory({ points: Math.ceil(perSec * WINDOW_SECS), duration: WINDOW_SECS });
    this.callerRate = limiter(settings.NYX_CREDENTIAL_CALLS_PER_SEC);
    this.organizationRate = limiter(settings.NYX_ORGANIZATION_CALLS_PER_SEC);
    this.maxOpen = settings.NYX_CREDENTIAL_OPEN_CALLS;
  }

  /** Counts a call, and returns the way to say that it has ended. A stranger's id is their address. */
  async enter({ kind, id, credentialId = id, organizationId }: Principal): Promise<() => void> {
    const caller = kind === 'ACTOR_KIND_UNSPECIFIED' ? 'address' : 'credential';
    await count(this.callerRate, credentialId, caller);
    // A fleet that reconnects must not lock its operators out, nor be locked out by them.
    const isAgent = kind === 'ACTOR_KIND_AGENT';
    if (organizationId) await count(this.organizationRate, `${organizationId} ${isAgent}`, 'organization');

    const holders = organizationId && !isAgent ? [credentialId, organizationId] : [credentialId];
    this.requireRoom(credentialId, this.maxOpen, caller);
    if (holders.length > 1) this.requireRoom(organizationId, this.maxOpen * ORGANIZATION_OPEN_FACTOR, 'organization');
    this.addOpen(holders, 1);
    return () => this.addOpen(holders, -1);
  }

  private requireRoom(key: string, max: number, whose: string): void {
    if ((this.open.get(key) ?? 0) < max) return;
    throw exhausted('request.rate_limited', `This ${whose} has ${max} calls open, which is the limit. End some first.`);
  }

  private addOpen(keys: string[], change: number): void {
    for (const key of keys) {
      const open = (this.open.get(key) ?? 0) + change;
      if (open > 0) this.open.set(key, open);
      else this.open.delete(key);
    }
  }
}

async function count(limiter: RateLimiterMemory, key: string, whose: string): Promise<void> {
  try {
    await limiter.consume(key);
  } catch (refusal) {
    if (!(refusal instanceof RateLimiterRes)) throw refusal;
    const limit = `This ${whose} may make ${limiter.points} calls in ${WINDOW_SECS} s.`;
    throw exhausted('request.rate_limited', `${limit} Try again in ${Math.ceil(refusal.msBeforeNext / 1000)} s.`);
  }
}
