import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFile, mkdir, open, readdir, readFile, rename, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { networkEnvironment } from '@nythronix/kit/client/proxySettings';
import { pause } from '@nythronix/kit/client/running';
import { type Phrase, phrase } from '@nythronix/kit/common/phrase';
import { commandFor } from './commandFor.ts';
import { nameOf } from './copyNames.ts';
import type { Copy, CopyIdentity, CopySpec, Driver } from './driver.ts';
import { exitedWith, exitReason, LOG_TAIL_BYTES } from './exitReason.ts';

const TERM_GRACE_MS = 3000;
const MAX_LOG_BYTES = 20 * 2 ** 20;
/** What a worker needs of the host. The supervisor's own secrets are not among them. */
const INHERITED = /^(PATH|HOME|LANG|TZ|TMPDIR)$/;

interface ProcessRecord extends CopyIdentity {
  pid: number;
}

/** Runs each worker as a process of the supervisor's own user, in its process group. It isolates nothing. */
export class ProcessDriver implements Driver {
  readonly setUp: unknown;
  private readonly folder: string;
  private readonly command: [string, ...string[]];
  private readonly env: NodeJS.ProcessEnv;
  /** Known only for the copies that this supervisor started. */
  private readonly exits = new Map<string, Phrase>();

  private constructor(folder: string, command: [string, ...string[]], env: NodeJS.ProcessEnv) {
    this.folder = folder;
    this.command = command;
    const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
    this.env = { ...Object.fromEntries(inherited), ...networkEnvironment(process.env), ...env };
    this.setUp = [command, networkEnvironment(process.env)];
  }

  static async open(folder: string, command: [string, ...string[]], env: NodeJS.ProcessEnv): Promise<ProcessDriver> {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return new ProcessDriver(folder, command, env);
  }

  async list(): Promise<Copy[]> {
    const copies: Copy[] = [];
    for (const file of (await readdir(this.folder)).filter((name) => name.endsWith('.json'))) {
      const record = await readRecord(join(this.folder, file));
      if (!record) continue;
      const { pid, ...copy } = record;
      if (await isAlive(record)) {
        await capLog(this.logPath(copy)).catch(unlessMissing);
        copies.push(copy);
      } else {
        copies.push({ ...copy, exitReason: await this.explainExit(copy) });
      }
    }
    return copies;
  }

  async start({ env, program, ...copy }: CopySpec): Promise<void> {
    const logPath = this.logPath(copy);
    await rename(logPath, `${logPath}.1`).catch(unlessMissing);
    // A file and not a pipe, so that the worker outlives the supervisor.
    const log = await open(logPath, 'a', 0o600);
    try {
      const [file = '', ...args] = commandFor(program, this.command);
      const child = spawn(file, [...args, nameOf(copy)], {
        env: { ...this.env, ...env },
        stdio: ['ignore', log.fd, log.fd],
      });
      child.on('exit', (code, signal) => {
        this.exits.set(nameOf(copy), signal ? phrase('copy.killed', { signal }) : exitedWith(code!));
      });
      child.unref();
      await once(child, 'spawn');
      const record = { ...copy, pid: child.pid! };
      // Linux shows a new program's arguments a moment after it reports the start. Until then the copy would seem dead.
      while (child.exitCode === null && child.signalCode === null && !(await isAlive(record))) await pause(5);
      const path = this.recordPath(copy);
      await writeFile(`${path}.new`, JSON.stringify(record));
      await rename(`${path}.new`, path);
    } finally {
      await log.close();
    }
  }

  async remove(copy: CopyIdentity): Promise<void> {
    const record = await readRecord(this.recordPath(copy));
    if (record && !(await endsBy(record, 'SIGTERM')) && !(await endsBy(record, 'SIGKILL'))) {
      throw new Error(`Process ${record.pid} does not end.`);
    }
    await rm(this.recordPath(copy), { force: true });
    this.exits.delete(nameOf(copy));
  }

  private async explainExit(copy: CopyIdentity): Promise<Phrase> {
    const how = this.exits.get(nameOf(copy)) ?? phrase('copy.exited');
    const log = await open(this.logPath(copy)).catch(unlessMissing);
    if (!log) return how;
    try {
      const position = Math.max(0, (await log.stat()).size - LOG_TAIL_BYTES);
      const { buffer, bytesRead } = await log.read({ buffer: Buffer.alloc(LOG_TAIL_BYTES), position });
      return exitReason(how, buffer.toString('utf8', 0, bytesRead));
    } finally {
      await log.close();
    }
  }

  private recordPath(copy: CopyIdentity): string {
    return join(this.folder, `${nameOf(copy)}.json`);
  }

  private logPath({ workerId }: CopyIdentity): string {
    return join(this.folder, `${workerId}.log`);
  }
}

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT' && error.code !== 'ESRCH') throw error;
}

/** The worker holds the file open, so it is emptied in place. On a full disk the older lines are lost. */
async function capLog(path: string): Promise<void> {
  if ((await stat(path)).size < MAX_LOG_BYTES) return;
  await copyFile(path, `${path}.1`).catch(() => undefined);
  await truncate(path);
}

async function readRecord(path: string): Promise<ProcessRecord | undefined> {
  const text = await readFile(path, 'utf8').catch(unlessMissing);
  // A power cut can leave it empty, and then its process is gone too.
  return text ? (JSON.parse(text) as ProcessRecord) : undefined;
}

/** The copy's name is among its arguments, so a pid that another program has taken is not mistaken for it. */
async function isAlive(record: ProcessRecord): Promise<boolean> {
  return (await argumentsOf(record.pid)).includes(nameOf(record));
}

async function argumentsOf(pid: number): Promise<string[]> {
  if (process.platform === 'linux') {
    return (await readFile(`/proc/${pid}/cmdline`, 'utf8').catch(unlessMissing))?.split('\0') ?? [];
  }
  try {
    const { stdout } = await promisify(execFile)('/bin/ps', ['-ww', '-o', 'args=', '-p', String(pid)]);
    return stdout.split(/\s/);
  } catch (error) {
    if ((error as { code?: unknown }).code === 1) return []; // No process has that id.
    throw error;
  }
}

async function endsBy(record: ProcessRecord, name: NodeJS.Signals): Promise<boolean> {
  if (await isAlive(record)) signal(record.pid, name);
  for (const deadline = Date.now() + TERM_GRACE_MS; await isAlive(record); await pause(25)) {
    if (Date.now() > deadline) return false;
  }
  return true;
}

function signal(pid: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
