import { exhausted, type NyxError, unauthenticated } from '@nythronix/kit/common/errors';
import { digestOf } from '@nythronix/kit/client/ids';
import type { Redis } from '@nythronix/kit/service/redis';
import { RateLimiterMemory, RateLimiterRedis, RateLimiterRes } from 'rate-limiter-flexible';
import type { Settings } from '../settings.ts';
import type { Account } from '../store/accounts.ts';
import { matcherOf } from './passwords.ts';

const WINDOW_SECS = 15 * 60;
/** An office shares an address, and a stranger should not lock someone out cheaply. */
const SHARED_FACTOR = 10;

export function wrongPassword(): NyxError {
  return unauthenticated('auth.wrong_password');
}

/** Checks passwords, and limits guessing. Replicas count together in Redis, and each alone while it is away. */
export class PasswordGuard {
  private readonly byPair: RateLimiterRedis;
  private readonly byEither: RateLimiterRedis;

  constructor(redis: Redis, { NYX_REDIS_PREFIX, NYX_SIGN_IN_ATTEMPTS }: Settings) {
    const limiter = (points: number): RateLimiterRedis =>
      new RateLimiterRedis({
        storeClient: redis,
        useRedisPackage: true,
        keyPrefix: `${NYX_REDIS_PREFIX}:identity:attempts`,
        points,
        duration: WINDOW_SECS,
        insuranceLimiter: new RateLimiterMemory({ points, duration: WINDOW_SECS }),
      });
    this.byPair = limiter(NYX_SIGN_IN_ATTEMPTS);
    this.byEither = limiter(NYX_SIGN_IN_ATTEMPTS * SHARED_FACTOR);
  }

  /**
   * Returns those of an email's accounts that have the password. An attempt is counted first and forgiven after, so
   * guesses sent side by side gain nothing. It counts against each account's present password: a reset ends the
   * lockout, and signing in to one account buys no guesses at another.
   */
  async verify(
    { email, password, address }: { email: string; password: string; address: string },
    accounts: Account[],
  ): Promise<[Account, ...Account[]]> {
    const matches = matcherOf(password);
    const matched: Account[] = [];
    let lockout: NyxError | undefined;
    let isAddressCounted = false;
    for (const account of accounts.length > 0 ? accounts : [undefined]) {
      const guessed = digestOf(email, account?.id, account?.passwordHash);
      const pair = digestOf(guessed, address);
      let refusal = await count(this.byPair, pair);
      if (!refusal && !isAddressCounted) {
        await this.countAddress(address);
        isAddressCounted = true;
      }
      refusal ??= await count(this.byEither, guessed);
      lockout ??= refusal;
      if (refusal || !(await matches(account?.passwordHash)) || !account) continue;
      matched.push(account);
      await Promise.all([this.byPair.delete(pair), this.byEither.reward(guessed)]);
    }
    const [first, ...others] = matched;
    if (!first) throw lockout ?? wrongPassword();
    await this.byEither.reward(digestOf(address));
    return [first, ...others];
  }

  async countAddress(address: string): Promise<void> {
    const refusal = await count(this.byEither, digestOf(address));
    if (refusal) throw refusal;
  }
}

/** Returns the refusal, once the key has used up its attempts. */
async function count(limiter: RateLimiterRedis, key: string): Promise<NyxError | undefined> {
  try {
    await limiter.consume(key);
    return undefined;
  } catch (refusal) {
    if (!(refusal instanceof RateLimiterRes)) throw refusal;
    return exhausted('auth.too_many_attempts', { minutes: Math.ceil(refusal.msBeforeNext / 60_000) });
  }
}
