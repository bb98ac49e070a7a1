import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import type { Logger } from '@nythronix/kit/client/log';
import { pause } from '@nythronix/kit/client/running';
import { type Account, asAccount } from '../system/account.ts';
import { endSessions } from '../system/endSessions.ts';
import { environmentOf } from '../system/environment.ts';
import type { Output, OutputStream } from '../system/output.ts';
import { processIdentity } from './processIdentity.ts';
import { SUPERVISOR_SCRIPT } from './supervisorScript.ts';
import { type Ending, TIMED_OUT_EXIT_CODE, withTimeLimit } from './timeLimit.ts';

export const TERMINATED_EXIT_CODE = 128 + constants.signals.SIGTERM;
const KILLED_EXIT_CODE = 128 + constants.signals.SIGKILL;
/** How long output is still read from a background child, after its command has exited. */
const DRAIN_MS = 200;
/** How long an ended process is given to be reaped. */
const REAP_MS = 500;
const POLL_MS = 200;
/** The next supervisor starts this long after a script has ended, so that it does not hold up the result. */
const SPARE_DELAY_MS = 50;

/** Enough to find a supervisor again after a restart of the agent. */
export interface SupervisorRef {
  pid: number;
  identity?: string;
  token: string;
}

interface Supervisor {
  child: ChildProcessWithoutNullStreams;
  token: string;
  spawned: Promise<Error | undefined>;
}

interface ScriptOptions {
  limitMs: number;
  output: Output;
  /** Each ends the script and all that it started. */
  signals: AbortSignal[];
  /** Where the supervisor writes its status line. */
  statusPath?: string;
  /** The script starts only after this has resolved. */
  beforeStart?: (supervisor: SupervisorRef) => Promise<void>;
}

/** `unknown`: the supervisor died too, as in a reboot. */
export type Adoption = (Ending & { durationMs: number }) | 'unstarted' | 'unknown';

/** Runs approved text exactly as it is, each time under a supervisor process that outlives the agent. */
export class Supervisors {
  readonly #account: Account;
  readonly #log: Logger;
  /** It waits for the next script, so that a script need not wait for bash to start. */
  #spare?: Supervisor;
  #isClosed = false;

  constructor(account: Account, log: Logger) {
    this.#account = account;
    this.#log = log;
  }

  startSpare(): void {
    try {
      if (!this.#isClosed) this.#spare ??= this.#spawn();
    } catch (err) {
      this.#log.warn({ err }, 'the next command will start its own supervisor');
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#takeSpare()?.child.stdin.end();
  }

  /** Undefined if a signal came before the script had started. */
  async run(
    script: string,
    { limitMs, output, signals, statusPath = '', beforeStart }: ScriptOptions,
  ): Promise<Ending | undefined> {
    if (script.includes('\0')) throw new Error('It holds a NUL character.');
    const { child, token, spawned } = this.#takeSpare() ?? this.#spawn();
    const failure = await spawned;
    if (failure) throw failure;
    const { stdin, stdout, stderr } = child;
    const pid = child.pid!;
    const exited = new Promise<number | undefined>((resolve) =>
      child.once('exit', (code) => resolve(code ?? undefined)),
    );
    const readers = [readUntil(token, stdout, output.stdout), readUntil(token, stderr, output.stderr)];

    try {
      // A second later than the agent, which ends the script itself while it lives.
      stdin.write(`${Math.ceil(limitMs / 1000) + 1} ${Buffer.byteLength(script)} ${statusPath}\n${script}`);
      await beforeStart?.({ pid, token, identity: await processIdentity(pid) });
      if (signals.some(({ aborted }) => aborted)) return undefined;
      return await withTimeLimit(limitMs, signals, async (signal) => {
        stdin.end('\n');
        const exitCode = await Promise.race([exited, once(signal, 'abort').then(() => undefined)]);
        if (exitCode !== undefined) {
          await Promise.all(readers.map(({ marked }) => marked));
          return exitCode;
        }
        await endSessions([pid]);
        return (await Promise.race([exited, pause(REAP_MS)])) ?? KILLED_EXIT_CODE;
      });
    } finally {
      stdin.end();
      await Promise.race([Promise.all(readers.map(({ closed }) => closed)), pause(DRAIN_MS)]);
      for (const { finish } of readers) finish();
      setTimeout(() => this.startSpare(), SPARE_DELAY_MS);
    }
  }

  /** Waits for a supervisor that an earlier run of the agent started. The signal ends its script. */
  async adopt(
    { pid, identity, token }: SupervisorRef,
    readStatus: () => Promise<string>,
    signal: AbortSignal,
  ): Promise<Adoption> {
    for (let isEnded = false; ;) {
      // In this order, so that a status written just before the exit is seen.
      const isAlive = identity !== undefined && (await processIdentity(pid)) === identity;
      const [writer, exitCode, timedOut, seconds] = (await readStatus()).split(/\s/);
      if (writer === token) {
        if (exitCode === 'unstarted') return 'unstarted';
        const ending = {
          exitCode: timedOut === '1' ? TIMED_OUT_EXIT_CODE : Number(exitCode),
          timedOut: timedOut === '1',
        };
        return { ...ending, durationMs: Number(seconds) * 1000 };
      }
      if (isEnded) return { exitCode: KILLED_EXIT_CODE, timedOut: false, durationMs: 0 };
      if (!isAlive) return 'unknown';
      isEnded = signal.aborted;
      await (isEnded ? endSessions([pid]) : pause(POLL_MS, signal));
    }
  }

  /** Undefined if there is none, or if any of its processes was killed while it waited. */
  #takeSpare(): Supervisor | undefined {
    const spare = this.#spare;
    this.#spare = undefined;
    const child = spare?.child;
    if (child?.pid && child.stdin.writable && child.stdout.readable && child.stderr.readable) return spare;
    child?.stdin?.destroy();
    return undefined;
  }

  #spawn(): Supervisor {
    const account = this.#account;
    const token = randomUUID();
    const prefix = asAccount(account, [], { mayGainPrivileges: true });
    // Without --norc, bash takes a socket on stdin for a remote login, and reads the account's .bashrc as root.
    const child = spawn('bash', ['--norc', '-c', 'eval "$NYX_SUPERVISOR"', 'nythronix-supervisor', ...prefix], {
      detached: true,
      cwd: account.cwd,
      env: {
        ...environmentOf(account),
        NYX_SUPERVISOR: SUPERVISOR_SCRIPT,
        NYX_TOKEN: token,
        NYX_PIPE_OWNER: String(account.switchTo?.uid ?? ''),
      },
    });
    // With no descriptors left, there are no streams either.
    for (const stream of child.stdio ?? []) {
      stream?.on('error', (err) => this.#log.warn({ err }, "a supervisor's stream failed"));
    }
    const spawned = new Promise<Error | undefined>((resolve) => child.once('spawn', resolve).once('error', resolve));
    return { child, token, spawned };
  }
}

interface Reader {
  /** All that the script itself printed has been read. */
  marked: Promise<void>;
  closed: Promise<void>;
  finish: () => void;
}

/** Copies a stream, leaving out the supervisor's end mark. */
function readUntil(token: string, source: Readable, target: OutputStream): Reader {
  const mark = Buffer.from(`\0${token}`);
  const closed = new Promise<void>((resolve) => source.once('close', resolve));
  let held: Buffer = Buffer.alloc(0);
  const marked = new Promise<void>((resolve) => {
    void closed.then(resolve);
    source.on('data', (chunk: Buffer) => {
      let bytes = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
      const position = bytes.indexOf(mark);
      if (position >= 0) {
        bytes = Buffer.concat([bytes.subarray(0, position), bytes.subarray(position + mark.length)]);
        resolve();
      }
      // The chunk may end inside the mark.
      const tail = bytes.subarray(Math.max(bytes.lastIndexOf(0), 0));
      held = tail.equals(mark.subarray(0, tail.length)) ? tail : Buffer.alloc(0);
      target.write(bytes.subarray(0, bytes.length - held.length));
    });
  });
  const finish = (): void => {
    source.removeAllListeners('data').destroy();
    target.write(held);
  };
  return { marked, closed, finish };
}
