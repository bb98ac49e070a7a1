import { createClient, type RedisClientType } from 'redis';
import type { Logger } from '../client/log.ts';

export type Redis = RedisClientType;

/** Connects in the background, and for ever again. While Redis is away, commands fail at once. */
export function connectRedis(url: string, log: Logger): Redis {
  const reconnectStrategy = (attempt: number): number => Math.min(50 * 2 ** attempt, 1000);
  const isSocket = url.startsWith('unix://');
  const redis: Redis = createClient({
    url: isSocket ? undefined : url,
    socket: isSocket
      ? { path: decodeURIComponent(new URL(url).pathname), tls: false, reconnectStrategy }
      : { reconnectStrategy },
    disableOfflineQueue: true,
    commandsQueueMaxLength: 10_000,
  });
  let isReported = false;
  redis.on('ready', () => (isReported = false));
  redis.on('error', (err: unknown) => {
    if (!isReported) log.warn({ err }, 'Redis is unreachable');
    isReported = true;
  });
  // Its failures also arrive as 'error' events.
  redis.connect().catch(() => undefined);
  return redis;
}
