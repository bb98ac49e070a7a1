import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { LocalSystemOptions } from '@nythronix/policy/localSystem';
import { releaseMemory } from '../system/releaseMemory.ts';
import type { FromThread, Job, JobContext, Jobs, ToThread } from './jobs.ts';
import { PathWatch } from './pathWatch.ts';

/** How many jobs run at once. One that takes longer than `SLOW_MS` no longer counts, so it holds up no other. */
const CONCURRENT_JOBS = 2;
const SLOW_MS = 250;
/** After this long at one path, later reads of that mount fail at once rather than strand another thread. */
const STUCK_MS = 2000;
const MAX_THREADS = 48;
/** A thread takes 10 MiB, and a tenth of a second to start. One is kept while commands follow each other. */
const LAST_IDLE_MS = 20_000;
const SPARE_IDLE_MS = 5000;

interface Thread {
  worker: Worker;
  watch: PathWatch;
  onMessage?: (message: FromThread) => void;
  retirement?: NodeJS.Timeout;
}

/**
 * Threads for the calls that a hung mount never answers. Node's own pool has four for the whole process, and a walk on
 * the main thread would hold up every other command.
 */
export class FileThreads {
  readonly #all = new Set<Thread>();
  readonly #idle: Thread[] = [];
  readonly #waiting: (() => void)[] = [];
  #freeSlots = CONCURRENT_JOBS;

  constructor() {
    // Exiting waits for every thread, and only a fatal signal frees one that is stuck.
    process.on('exit', () => this.#stuckPaths(SLOW_MS).length > 0 && process.kill(process.pid, 'SIGKILL'));
  }

  async run<Kind extends keyof Jobs>(
    job: { kind: Kind; request: Jobs[Kind]['request'] },
    context: JobContext,
    runProgram: LocalSystemOptions['run'],
  ): Promise<Jobs[Kind]['result']> {
    const freeSlot = await this.#takeSlot();
    const slowTimer = setTimeout(freeSlot, SLOW_MS);
    try {
      const thread = this.#idle.pop() ?? this.#start();
      clearTimeout(thread.retirement);
      const post = (message: ToThread): void => thread.worker.postMessage(message);
      return await new Promise((resolve, reject) => {
        thread.onMessage = (message) => {
          if ('runId' in message) {
            return void runProgram(message.argv, message.env).then((answer) => post({ runId: message.runId, answer }));
          }
          this.#rest(thread);
          if ('failure' in message) reject(new Error(message.failure));
          else resolve(message.result as Jobs[Kind]['result']);
        };
        post({ job: job as Job, context, stuckPaths: this.#stuckPaths(STUCK_MS) });
      });
    } finally {
      clearTimeout(slowTimer);
      freeSlot();
    }
  }

  /** Gives the function that hands the slot on. Only its first call counts. */
  async #takeSlot(): Promise<() => void> {
    if (this.#freeSlots > 0) this.#freeSlots--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    let isHeld = true;
    return () => {
      if (!isHeld) return;
      isHeld = false;
      const next = this.#waiting.shift();
      if (next) next();
      else this.#freeSlots++;
    };
  }

  #stuckPaths(forMs: number): string[] {
    return [...this.#all].flatMap(({ watch }) => watch.stuckOn(forMs) ?? []);
  }

  #start(): Thread {
    if (this.#all.size >= MAX_THREADS)
      throw new Error(`${MAX_THREADS} reads are waiting for the disk. Try again later.`);
    const watch = new PathWatch();
    // The descriptors that a thread opens are used, and closed, on the main one.
    const worker = new Worker(join(__dirname, 'nythronix-files.cjs'), {
      workerData: watch.memory,
      trackUnmanagedFds: false,
    });
    const thread: Thread = { worker, watch };
    this.#all.add(thread);
    worker.on('message', (message: FromThread) => thread.onMessage?.(message));
    worker.on('error', (error) => {
      this.#forget(thread);
      thread.onMessage?.({ failure: error.message });
    });
    worker.unref();
    return thread;
  }

  #rest(thread: Thread): void {
    thread.onMessage = undefined;
    if (!this.#all.has(thread)) return;
    const retire = (): void => {
      if (this.#idle.length === 1 && idleMs === SPARE_IDLE_MS) return wait(LAST_IDLE_MS);
      this.#forget(thread);
      void thread.worker.terminate().then(() => this.#all.size === 0 && releaseMemory());
    };
    let idleMs = 0;
    const wait = (ms: number): void => void (thread.retirement = setTimeout(retire, (idleMs = ms)).unref());
    this.#idle.push(thread);
    wait(SPARE_IDLE_MS);
  }

  #forget(thread: Thread): void {
    this.#all.delete(thread);
    if (this.#idle.includes(thread)) this.#idle.splice(this.#idle.indexOf(thread), 1);
  }
}
