import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '@nythronix/kit/common/errors';
import { recordProcess } from './leftovers.ts';
import { LogFile } from './LogFile.ts';
import { type Command, ProcessGroup } from './ProcessGroup.ts';

export interface ProcessSpec extends Command {
  name: string;
  /** The line of output that says it serves. Without one, it counts as ready once started. */
  readyLine?: RegExp;
  /** Its children outlive its crash, for its next run to adopt. They still end when it is stopped for good. */
  keepsChildren?: boolean;
  /** How long it may take to stop before it is killed. Default: 10 s. */
  stopGraceMs?: number;
}

export interface ProcessContext {
  logFolder: string;
  /** Where running processes are recorded, for `stopLeftovers`. */
  recordFolder: string;
  /** When given, a process that dies is started again, and this is told. */
  onRestart?(message: string): void;
}

const READY_TIMEOUT_MS = 180_000;
const STOP_GRACE_MS = 10_000;
const CHILDREN_GRACE_MS = 3000;
const LAST_WORDS_MS = 500;
const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 30_000;
const QUOTED_LINES = 12;

/** A named program that can be started, killed and started again, with one log for all of its runs. */
export class ManagedProcess {
  readonly spec: ProcessSpec;
  readonly logPath: string;
  readonly #context: ProcessContext;
  readonly #log: LogFile;
  readonly #groups = new Set<ProcessGroup>();
  #current?: ProcessGroup;
  #wanted = new AbortController();
  #lastLines: string[] = [];

  constructor(spec: ProcessSpec, context: ProcessContext) {
    this.spec = spec;
    this.#context = context;
    this.logPath = join(context.logFolder, `${spec.name}.log`);
    this.#log = new LogFile(this.logPath);
  }

  get pid(): number | undefined {
    return this.#current?.isRunning ? this.#current.pid : undefined;
  }

  logs(): string {
    return readFileSync(this.logPath, 'utf8');
  }

  /** Resolves when the process is ready. If it ends first, the error quotes its last lines. */
  async start(signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    this.#wanted = new AbortController();
    const wanted = this.#wanted.signal;
    await this.#run(signal);
    if (this.#context.onRestart) void this.#keepRunning(wanted);
  }

  /** Sends a signal that does not end it, such as SIGSTOP. */
  signal(signal: NodeJS.Signals): void {
    this.#current?.signal(signal);
  }

  /** Ends it as a crash would. It stays down until `start`. */
  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.terminate();
  }

  /** Asks it to end. It stays down until `start`. */
  async terminate(): Promise<void> {
    this.#wanted.abort();
    await this.#current?.terminate(this.spec.stopGraceMs ?? STOP_GRACE_MS);
  }

  /** Ends it for good, with everything that any of its runs started. */
  async stop(): Promise<void> {
    await this.terminate();
    await Promise.all([...this.#groups].map((group) => this.#sweep(group)));
    await this.#lastWords();
    this.#log.close();
  }

  async #run(signal?: AbortSignal): Promise<void> {
    const { name, readyLine, keepsChildren } = this.spec;
    let isReady = readyLine === undefined;
    let announceReady = (): void => {};
    const ready = new Promise<undefined>((resolve) => (announceReady = () => resolve(undefined)));
    this.#lastLines = [];

    const group = new ProcessGroup(this.spec, (line) => {
      this.#log.write(line);
      if (isReady) return;
      this.#lastLines = [...this.#lastLines, line].slice(-QUOTED_LINES);
      isReady = readyLine?.test(line) ?? true;
      if (isReady) announceReady();
    });
    this.#current = group;
    this.#groups.add(group);
    const forget = recordProcess(this.#context.recordFolder, group.pid);
    void group.exited.then(async () => {
      forget();
      if (!(keepsChildren && isReady)) await this.#sweep(group);
    });
    if (isReady) return;

    const tooSlow = delay(READY_TIMEOUT_MS, `was not ready in ${READY_TIMEOUT_MS / 1000} s`, { signal, ref: false });
    const failure = await Promise.race([ready, group.exited, tooSlow]);
    if (failure === undefined) return;
    group.signal('SIGKILL');
    await this.#lastWords();
    throw new Error([`${name} ${failure}. Its log is ${this.logPath}`, ...this.#lastLines].join('\n  '));
  }

  async #keepRunning(wanted: AbortSignal): Promise<void> {
    let backoffMs = FIRST_BACKOFF_MS;
    for (;;) {
      const startedAtMs = Date.now();
      const outcome = await this.#current?.exited;
      if (wanted.aborted) return;
      if (Date.now() - startedAtMs > LONGEST_BACKOFF_MS) backoffMs = FIRST_BACKOFF_MS;
      this.#context.onRestart?.(`${this.spec.name} ${outcome}; starting it again. Its log is ${this.logPath}`);
      try {
        await delay(backoffMs, undefined, { signal: wanted });
        await this.#run();
      } catch (error) {
        if (!wanted.aborted) this.#context.onRestart?.(messageOf(error));
      }
      backoffMs = Math.min(backoffMs * 2, LONGEST_BACKOFF_MS);
    }
  }

  async #sweep(group: ProcessGroup): Promise<void> {
    if (this.#groups.delete(group)) await group.sweep(this.spec.keepsChildren ? CHILDREN_GRACE_MS : 0);
  }

  /** A process that left the group can hold the pipes open, so the wait is bounded. */
  async #lastWords(): Promise<void> {
    await Promise.race([this.#current?.drained, delay(LAST_WORDS_MS, undefined, { ref: false })]);
  }
}
