import { randomInt } from 'node:crypto';
import getPort from 'get-port';

/**
 * A free loopback port below the range that the system hands to outgoing connections, so that it stays free while a
 * killed process is down.
 */
export function freePort(): Promise<number> {
  return getPort({ host: '127.0.0.1', port: Array.from({ length: 20 }, () => randomInt(10_000, 32_000)) });
}
