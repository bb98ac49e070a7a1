import { chmodSync } from 'node:fs';
import { temporaryFolder } from './temporaryFolder.ts';

/** A temporary folder that commands can use even where an agent runs them as nyx-worker. */
export function sharedFolder(): string {
  const folder = temporaryFolder();
  chmodSync(folder, 0o777);
  return folder;
}
