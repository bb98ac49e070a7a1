import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { SYSTEM_PATH } from '@nythronix/policy/systemPath';

const BATCH_SIZE = 32;
const REFILL_BELOW = 8;
const env = { PATH: SYSTEM_PATH };

export interface Pipe {
  readFd: number;
  writeFd: number;
}

/**
 * Real pipes, made ahead of need. Node gives a child sockets instead, and programs notice: behind `| head` they fail
 * with "connection reset" where they should end quietly, and they cannot open /dev/stdin or /dev/stderr.
 */
export class PipeSupply {
  readonly #make: () => Promise<Pipe[]>;
  readonly #stock: Pipe[] = [];
  #refilling?: Promise<void>;

  constructor(make = process.platform === 'linux' ? anonymousPipes : namedPipes) {
    this.#make = make;
  }

  static async open(): Promise<PipeSupply> {
    const supply = new PipeSupply();
    await supply.#refill();
    return supply;
  }

  /** The caller closes both ends of each. */
  async take(count: number): Promise<Pipe[]> {
    while (this.#stock.length < count) await this.#refill();
    const pipes = this.#stock.splice(0, count);
    // After the caller has started its programs. A failure here is met again, and reported, by a later call.
    if (this.#stock.length < REFILL_BELOW) setImmediate(() => void this.#refill().catch(() => undefined));
    return pipes;
  }

  #refill(): Promise<void> {
    this.#refilling ??= this.#make()
      .then((pipes) => void this.#stock.push(...pipes))
      .finally(() => (this.#refilling = undefined));
    return this.#refilling;
  }
}

/** Has bash make them, and takes them over through /proc. It needs no disk. */
async function anonymousPipes(): Promise<Pipe[]> {
  // From bash 5.1 a here-string is a pipe, which takes no fork. Before that it is a file.
  const script = `
    if (( BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501 ))
    then pipe() { exec {fd}<<< '' && read -u $fd; }
    else pipe() { exec {fd}< <(:); }
    fi
    for _ in {1..${BATCH_SIZE}}; do pipe && echo $fd; done; exec >&-; read`;
  const bash = spawn('bash', ['--norc', '-c', script], { env, cwd: '/', stdio: ['pipe', 'pipe', 'ignore'] });
  await once(bash, 'spawn');
  try {
    const fds = (await text(bash.stdout)).match(/\d+/g);
    if (!fds) throw new Error('bash could not make a pipe. Check that /proc and /dev are mounted.');
    return fds.map((fd) => openBothEnds(`/proc/${bash.pid}/fd/${fd}`));
  } finally {
    bash.stdin.destroy();
  }
}

/** For a system with no /proc, such as macOS. */
export async function namedPipes(): Promise<Pipe[]> {
  const folder = await mkdtemp(join(tmpdir(), 'nythronix-pipes-'));
  try {
    const paths = Array.from({ length: BATCH_SIZE }, (_, index) => join(folder, String(index)));
    await promisify(execFile)('mkfifo', paths, { env });
    return paths.map(openBothEnds);
  } finally {
    await rm(folder, { recursive: true });
  }
}

function openBothEnds(path: string): Pipe {
  const readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return { readFd, writeFd: openSync(path, constants.O_WRONLY) };
}
