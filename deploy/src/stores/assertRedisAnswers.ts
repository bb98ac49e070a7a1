import { once } from 'node:events';
import { messageOf } from '@nythronix/kit/common/errors';
import { createLog } from '@nythronix/kit/client/log';
import { connectRedis } from '@nythronix/kit/service/redis';

const TIMEOUT_MS = 15_000;

/** The services carry on without Redis, only slower, so a mistyped address would go unnoticed. */
export async function assertRedisAnswers(redisUrl: string): Promise<void> {
  const redis = connectRedis(redisUrl, createLog('launcher', 'silent'));
  try {
    await once(redis, 'ready', { signal: AbortSignal.timeout(TIMEOUT_MS) });
    await redis.ping();
  } catch (error) {
    const { host, pathname } = new URL(redisUrl);
    const cause = messageOf(error) || (error as NodeJS.ErrnoException).code;
    const advice = /self.signed|unable to (verify|get)/.test(String(cause))
      ? 'For a private CA, add ?ssl-ca=/path/to/ca.pem to NYX_REDIS_URL.'
      : 'Check NYX_REDIS_URL.';
    throw new Error(`Could not use Redis at ${host || pathname}: ${cause}. ${advice}`, { cause: error });
  } finally {
    redis.destroy();
  }
}
