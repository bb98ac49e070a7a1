import { exhausted, type NyxError, unauthenticated } from '@nythronix/kit/common/errors';
import { digestOf } from '@nythronix/kit/client/ids';
import type { Redis } from '@nythronix/kit/service/redis';
import { RateLimiterMemory, RateLimiterRedis, RateLimiterRes } from 'rate-limiter-flexible';
import type { Settings } from '../settings.ts';
import type { Account } from '../store/accounts.ts';
import { matchesPassword } from './passwords.ts';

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

  /** An attempt is counted first and forgiven after, so guesses sent side by side gain nothing. */
  async verify(
    attempt: { email: string; password: string; address: string },
    account: Account | null,
  ): Promise<Account> {
    const pair = digestOf(attempt.email, attempt.address);
    const either = [digestOf(attempt.address), digestOf(attempt.email)];
    await count(this.byPair, pair);
    for (const key of either) await count(this.byEither, key);

    if (!(await matchesPassword(attempt.password, account?.passwordHash)) || !account) throw wrongPassword();
    await Promise.all([this.byPair.delete(pair), ...either.map((key) => this.byEither.reward(key))]);
    return account;
  }

  countSignUp(address: string): Promise<void> {
    return count(this.byEither, digestOf(address));
  }
}

async function count(limiter: RateLimiterRedis, key: string): Promise<void> {
  try {
    await limiter.consume(key);
  } catch (refusal) {
    if (!(refusal instanceof RateLimiterRes)) throw refusal;
    const minutes = Math.ceil(refusal.msBeforeNext / 60_000);
    throw exhausted('auth.too_many_attempts', { minutes });
  }
}
