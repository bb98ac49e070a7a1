// Locks between processes. They guard `npm ci` too, so they can use no package.
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isAlive, pidOf, processIdentity } from './processIdentity.mjs';

const RETRY_MS = 200;

/**
 * A lock is a folder with one file, named after its holder. Renaming onto a folder succeeds only while that folder is
 * empty, and a dead holder is removed by its own name, so two takers can never both win.
 */
export function tryLock(path) {
  const identity = processIdentity(process.pid);
  mkdirSync(dirname(path), { recursive: true });
  const claim = mkdtempSync(`${path}-`);
  writeFileSync(join(claim, identity), '');
  for (;;) {
    try {
      renameSync(claim, path);
      return { release: () => rmSync(join(path, identity), { force: true }) };
    } catch (error) {
      if (error.code !== 'ENOTEMPTY' && error.code !== 'EEXIST') throw error;
    }
    for (const holder of readdirSync(path)) {
      if (isAlive(holder)) {
        rmSync(claim, { recursive: true });
        return { holderPid: pidOf(holder) };
      }
      rmSync(join(path, holder), { force: true });
    }
  }
}

/** Waits for the lock, and holds it while `work` runs. */
export async function withLock(path, work, signal) {
  let lock = tryLock(path);
  if (!lock.release && lock.holderPid !== process.pid) {
    console.error(`Waiting for process ${lock.holderPid} to finish setting up…`);
  }
  while (!lock.release) {
    await delay(RETRY_MS, undefined, { signal });
    lock = tryLock(path);
  }
  try {
    return await work();
  } finally {
    lock.release();
  }
}
