import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { tryLock } from '../../setup/lock.mjs';
import { isAlive, processIdentity } from '../../setup/processIdentity.mjs';
import { readJsonFile, writeJsonFile } from '../jsonFile.ts';
import { generateSecrets, type Secrets, secretsSchema } from '../mesh/secrets.ts';
import { stopLeftovers } from '../processes/leftovers.ts';
import { MYSQL_ENGINES } from '../stores/privateMysql.ts';

export const SECRETS_FILE = 'secrets.json';
/** Present while a restore runs, and after one that was killed. */
export const RESTORING_MARK = 'restoring';

const runningCopySchema = z.object({ launcher: z.string(), mysqlUrl: z.string(), gatewayAddress: z.string() });

/** How a command on the host reaches the copy that runs in a data folder. */
export type RunningCopy = Omit<z.infer<typeof runningCopySchema>, 'launcher'>;

/** The folder that holds all of one installation's state. */
export class DataFolder {
  readonly path: string;

  constructor(path: string) {
    this.path = resolve(path.replace(/^~(?=\/|$)/, homedir()));
    if (this.path.includes(':')) throw new Error(`NYX_DATA_DIR cannot hold a colon, and it is ${this.path}.`);
    if (existsSync(this.path)) this.path = realpathSync(this.path);
  }

  file(name: string): string {
    return join(this.path, name);
  }

  get recordFolder(): string {
    return this.file('run/processes');
  }

  create(): this {
    mkdirSync(this.recordFolder, { recursive: true, mode: 0o700 });
    return this;
  }

  /** Lends `work` an empty private folder on the same disk. */
  async withScratch<Result>(work: (path: string) => Promise<Result>): Promise<Result> {
    const path = mkdtempSync(this.create().file('run/scratch-'));
    try {
      return await work(path);
    } finally {
      rmSync(path, { recursive: true, force: true });
    }
  }

  /** Ends what a killed launcher left here, and keeps other launchers out until the returned function is called. */
  async takeOver(signal: AbortSignal): Promise<() => void> {
    this.create();
    const lock = tryLock(this.file('run/lock'));
    if ('holderPid' in lock) {
      throw new Error(
        `Nythronix already runs in ${this.path}, as process ${lock.holderPid}. Stop it, or set NYX_DATA_DIR to another folder.`,
      );
    }
    await stopLeftovers(this.recordFolder, signal);
    return () => lock.release();
  }

  get hasPrivateDatabase(): boolean {
    return MYSQL_ENGINES.some((engine) => existsSync(this.file(engine)));
  }

  readSecrets(): Secrets {
    const secrets = readJsonFile(this.file(SECRETS_FILE), secretsSchema);
    if (secrets) return secrets;
    throw new Error(`${this.path} holds no installation. Set NYX_DATA_DIR to the folder that Nythronix runs in.`);
  }

  readOrCreateSecrets(): Secrets {
    if (existsSync(this.file(RESTORING_MARK))) {
      throw new Error(
        `A restore into ${this.path} was cut short. Empty the folder and the database, and restore again.`,
      );
    }
    const path = this.create().file(SECRETS_FILE);
    if (!existsSync(path)) {
      // New secrets would make the stored keys and audit checkpoints unreadable.
      if (this.hasPrivateDatabase) throw new Error(`${path} is missing, and the database needs it. Put it back.`);
      writeJsonFile(path, generateSecrets());
    }
    return this.readSecrets();
  }

  /** Says where this launcher's copy can be reached, and returns the way to take that back. */
  announce(copy: RunningCopy): () => void {
    writeJsonFile(this.file('run/running.json'), { ...copy, launcher: processIdentity(process.pid) });
    return () => rmSync(this.file('run/running.json'), { force: true });
  }

  runningCopy(): RunningCopy | undefined {
    const copy = readJsonFile(this.file('run/running.json'), runningCopySchema);
    return copy && isAlive(copy.launcher) ? copy : undefined;
  }
}
