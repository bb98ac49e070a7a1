import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { chmod, lstat, mkdir, rm } from 'node:fs/promises';
import { machine } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createGunzip } from 'node:zlib';
import type { GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import { refused } from '@nythronix/kit/common/errors';
import { SYSTEM_PATH } from '@nythronix/policy/systemPath';
import type { AgentUpgrade } from '@nythronix/proto/approval';
import { UpgradeServiceDefinition } from '@nythronix/proto/identity';
import { NEXT, PROGRAM, PROGRAM_FILE } from './places.ts';

/** Leaves the new version beside the old one, checked and known to start. */
export async function stage(upgrade: AgentUpgrade, connection: GatewayConnection, signal: AbortSignal): Promise<void> {
  const run = async (program: string, ...args: string[]): Promise<string> =>
    (await promisify(execFile)(program, args, { signal, env: { PATH: SYSTEM_PATH } })).stdout.trim();
  // The install script makes a link where the gateway's Node is not wanted, or does not run.
  const hasOwnNode = (await lstat(join(PROGRAM, 'node'))).isSymbolicLink();
  const whole = hasOwnNode ? undefined : upgrade.builds.find(({ name }) => name === `linux-${machine()}`);
  const build = whole ?? upgrade.builds.find(({ name }) => name === 'bundle');
  if (!build) throw refused('upgrade.no_build', { name: 'bundle' });

  await unstage();
  await mkdir(NEXT);
  await chmod(NEXT, 0o755);
  const archive = join(NEXT, 'download.tar');
  const download = connection.client(UpgradeServiceDefinition).downloadAgent({ name: build.name }, { signal });
  const chunks = async function* (): AsyncGenerator<Uint8Array> {
    for await (const { data } of download) yield data;
  };
  await pipeline(chunks, createGunzip(), createWriteStream(archive), { signal });
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(archive, { signal })) hash.update(chunk as Buffer);
  if (hash.digest('hex') !== build.sha256) throw refused('upgrade.checksum');

  await run('tar', '-xf', archive, '-C', NEXT, '--no-same-owner', '-m');
  await rm(archive);
  const kept = whole ? ['uninstall.sh'] : ['uninstall.sh', 'node'];
  await run('cp', '-a', ...kept.map((name) => join(PROGRAM, name)), NEXT);
  const version = await run(join(NEXT, 'node'), join(NEXT, PROGRAM_FILE), '--version');
  if (version !== upgrade.version) throw new Error(`It gives its version as "${version.slice(0, 100)}".`);
}

export function unstage(): Promise<void> {
  return rm(NEXT, { recursive: true, force: true });
}
