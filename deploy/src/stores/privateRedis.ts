import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { baseEnvironment } from '../processes/baseEnvironment.ts';
import { findProgram, type ProgramSource } from '../programs/findProgram.ts';
import { BOTH_SERVERS } from './bothServers.ts';
import type { PrivateServer, ServerPlace } from './privateServer.ts';

export const REDIS: ProgramSource = {
  name: 'redis-server',
  debian: { packages: ['redis-server', 'redis-tools'], path: 'usr/bin/redis-server' },
  condaForge: ['redis-server'],
  byHand: BOTH_SERVERS,
};

/** A Redis that only this user can reach, through a Unix socket. */
export async function privateRedis(place: ServerPlace, signal?: AbortSignal): Promise<PrivateServer> {
  const program = await findProgram(REDIS, signal);
  const folder = join(place.folder, 'redis');
  const socket = join(place.socketFolder, 'redis.sock');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const settings = { port: '0', unixsocket: socket, appendonly: 'yes', save: '', 'maxmemory-policy': 'noeviction' };
  return {
    url: `unix://${socket}`,
    spec: {
      name: 'redis',
      command: program.path,
      args: Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]),
      env: { ...baseEnvironment(), ...program.env, LANG: 'C' }, // It refuses to start in a locale that is not installed.
      cwd: folder,
      readyLine: /ready to accept connections/i,
    },
  };
}
