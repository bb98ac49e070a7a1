import { hash } from 'node:crypto';
import { accessSync, chownSync, constants, mkdtempSync, readdirSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '@nythronix/kit/common/errors';
import type { Logger } from '@nythronix/kit/client/log';
import type { Runner } from '../system/runner.ts';

/** It is in memory, so it neither hangs nor fills up with the disk that a read is asking about. */
const SHARED_MEMORY = '/dev/shm';

/** Makes and removes the private folders of reads. */
export class TemporaryFolders {
  readonly #runner: Runner;
  readonly #log: Logger;
  readonly #parent = isWritable(SHARED_MEMORY) ? SHARED_MEMORY : tmpdir();
  readonly #prefix: string;

  /** `owner` tells this agent's folders from another's. */
  constructor(runner: Runner, owner: string, log: Logger) {
    this.#runner = runner;
    this.#log = log;
    this.#prefix = `nythronix-read-${hash('sha256', owner).slice(0, 8)}-`;
  }

  /** Undefined if there is no room. Few reads need one, and the rest must still run. */
  make(): string | undefined {
    try {
      const folder = mkdtempSync(join(this.#parent, this.#prefix));
      const { switchTo } = this.#runner.account;
      if (switchTo) chownSync(folder, switchTo.uid, switchTo.gid);
      return folder;
    } catch (error) {
      this.#log.warn({ reason: messageOf(error) }, 'a read has no temporary folder');
      return undefined;
    }
  }

  async remove(folder: string): Promise<void> {
    if (removeIfEmpty(folder)) return;
    try {
      // As the account: root could be led out of the folder by a link.
      await this.#runner.launch({ argv: ['rm', '-rf', '--', folder] }, [undefined, undefined, undefined]).exitCode;
    } catch (error) {
      this.#log.warn({ folder, reason: messageOf(error) }, 'cannot remove a temporary folder');
    }
  }

  /** Removes what a crash left. */
  async sweep(): Promise<void> {
    const names = isWritable(this.#parent) ? readdirSync(this.#parent) : [];
    for (const name of names) if (name.startsWith(this.#prefix)) await this.remove(join(this.#parent, name));
  }
}

function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
