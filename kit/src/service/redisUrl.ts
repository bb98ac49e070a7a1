import { isIP } from 'node:net';
import { StoreUrl } from './storeUrl.ts';

/** Named as ioredis names its options. */
export type RedisAddress =
  | { path: string }
  | {
      host: string;
      port: number;
      family?: number;
      username?: string;
      password?: string;
      db: number;
      tls?: { ca?: string; servername?: string };
    };

/** Reads a NYX_REDIS_URL for both client libraries, which would each read it in a way of its own. */
export function redisAddressOf(redisUrl: string): RedisAddress {
  const given = new StoreUrl('NYX_REDIS_URL', redisUrl, ['family', 'ssl-ca']);
  const { host, url } = given;
  const isTls = url.protocol === 'rediss:';
  const ca = given.authority();
  if (ca && !isTls) throw given.error('with ssl-ca it must start with rediss://');
  if (url.protocol === 'unix:') return { path: given.decoded('pathname') };

  if (!/^\/?\d*$/.test(url.pathname)) throw given.error("its path must be a database's number, such as /0");
  return {
    host,
    port: Number(url.port || 6379),
    family: Number(given.choice('family', ['0', '4', '6']) ?? 0),
    username: given.decoded('username') || undefined,
    password: given.decoded('password') || undefined,
    db: Number(url.pathname.slice(1)),
    // Managed services share an address, and tell their servers apart by the name that the client asks for.
    tls: isTls ? { ca, servername: isIP(host) ? undefined : host } : undefined,
  };
}
