import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isAlive, pidOf, processIdentity } from '../../setup/processIdentity.mjs';

const GRACE_MS = 10_000;
const POLL_MS = 50;

/** Notes that a process of ours runs, and returns the way to forget it. */
export function recordProcess(folder: string, pid: number | undefined): () => void {
  const identity = pid && processIdentity(pid);
  if (!identity) return () => {};
  const record = join(folder, identity);
  writeFileSync(record, '');
  return () => rmSync(record, { force: true });
}

/** Ends the processes of a launcher that was killed. They may still hold its ports and its database. */
export async function stopLeftovers(folder: string, signal?: AbortSignal): Promise<void> {
  const deadlineMs = Date.now() + GRACE_MS;
  const identities = readdirSync(folder);
  for (const identity of identities) signalGroup(identity, 'SIGTERM');
  for (const identity of identities) {
    while (isAlive(identity)) {
      if (Date.now() > deadlineMs) signalGroup(identity, 'SIGKILL');
      await delay(POLL_MS, undefined, { signal });
    }
    rmSync(join(folder, identity));
  }
}

function signalGroup(identity: string, signal: NodeJS.Signals): void {
  try {
    if (isAlive(identity)) process.kill(-pidOf(identity), signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
