import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { atEndOfRun } from './cleanups.ts';

/** A new empty folder, removed at the end of the run. */
export function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'nyx-test-')));
  atEndOfRun(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
