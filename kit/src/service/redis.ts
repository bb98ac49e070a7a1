import { createClient, type RedisClientOptions, type RedisClientType } from 'redis';
import type { Logger } from '../client/log.ts';
import { type RedisAddress, redisAddressOf } from './redisUrl.ts';

export type Redis = RedisClientType;

/** Connects in the background, and for ever again. While Redis is away, commands fail at once. */
export function connectRedis(url: string, log: Logger): Redis {
  const redis: Redis = createClient({
    ...clientOptionsOf(redisAddressOf(url)),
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

function clientOptionsOf(
  address: RedisAddress,
): Pick<RedisClientOptions, 'socket' | 'username' | 'password' | 'database'> {
  const reconnectStrategy = (attempt: number): number => Math.min(50 * 2 ** attempt, 1000);
  if ('path' in address) return { socket: { path: address.path, tls: false, reconnectStrategy } };
  const { host, port, family, tls, username, password, db: database } = address;
  const socket = { host, port, family, reconnectStrategy };
  return { socket: tls ? { ...socket, ...tls, tls: true } : socket, username, password, database };
}
