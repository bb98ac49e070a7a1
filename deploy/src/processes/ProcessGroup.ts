import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';

export interface Command {
  command: string;
  args: string[];
  /** The whole environment: nothing is inherited. */
  env: Record<string, string | undefined>;
  cwd?: string;
}

/**
 * Leaves a shell in the group that waits on a pipe from us, then becomes the program. If we die, even by SIGKILL, the
 * pipe closes and the shell ends the group. While it waits, the system cannot give the group's id to anyone else.
 */
const WITH_LIFELINE = `
(read -r _ <&3; trap '' TERM; kill -s TERM 0; sleep 10; kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-`;

const POLL_MS = 25;

/** One run of a program, with whatever it starts. */
export class ProcessGroup {
  /** Settles when the program itself ends, with words for how it did. */
  readonly exited: Promise<string>;
  /** Settles when all of the group's output has been read. */
  readonly drained: Promise<unknown>;
  readonly #child: ChildProcess;

  constructor({ command, args, env, cwd }: Command, onLine: (line: string) => void) {
    this.#child = spawn('/bin/sh', ['-c', WITH_LIFELINE, 'nythronix', command, ...args], {
      env,
      cwd,
      detached: true, // Ctrl-C then reaches us alone, and we stop things in order.
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    this.exited = once(this.#child, 'exit').then(
      ([code, signal]) => (signal ? `was ended by ${signal}` : `exited with code ${code}`),
      (error: Error) => `could not be started (${error.message})`,
    );
    const outputs = [this.#child.stdout, this.#child.stderr].filter((output) => output !== null);
    this.drained = Promise.all(outputs.map((input) => once(createInterface({ input }).on('line', onLine), 'close')));
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  get isRunning(): boolean {
    return this.pid !== undefined && this.#child.exitCode === null && this.#child.signalCode === null;
  }

  /** Signals the program alone. */
  signal(signal: NodeJS.Signals): void {
    this.#child.kill(signal);
  }

  /** Asks the program alone to end, and kills it if it has not within the grace period. */
  async terminate(graceMs: number): Promise<void> {
    this.signal('SIGTERM');
    this.signal('SIGCONT');
    const timer = setTimeout(() => this.signal('SIGKILL'), graceMs);
    await this.exited;
    clearTimeout(timer);
  }

  /** Ends whatever the program left running. Call it once: afterwards the group's id may be reused. */
  async sweep(graceMs: number): Promise<void> {
    const deadlineMs = Date.now() + graceMs;
    this.#signalGroup('SIGTERM');
    while (Date.now() < deadlineMs && this.#signalGroup(0)) await delay(POLL_MS);
    this.#signalGroup('SIGKILL');
    this.#child.stdio[3]?.destroy();
  }

  #signalGroup(signal: NodeJS.Signals | 0): boolean {
    try {
      return this.pid !== undefined && process.kill(-this.pid, signal);
    } catch {
      return false; // The group is empty.
    }
  }
}
