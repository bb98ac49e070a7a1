import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { dirname } from 'node:path';

/** A plain process in the place of a container, with exactly the command and environment that it was given. */
export class StandInContainer {
  readonly output: { stream: 1 | 2; data: Buffer }[] = [];
  readonly ended: Promise<void>;
  /** 128 and the signal's number for one that was killed, as engines report it. */
  exitCode?: number;
  readonly #child: ChildProcess;

  constructor([program = '', ...args]: string[], env: Record<string, string>, cwd: string) {
    this.#child = spawn(program, args, { env: { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, ...env }, cwd });
    this.#child.stdout?.on('data', (data: Buffer) => this.output.push({ stream: 1, data }));
    this.#child.stderr?.on('data', (data: Buffer) => this.output.push({ stream: 2, data }));
    this.ended = new Promise((resolve) => {
      this.#child.once('close', (code, signal) => {
        this.exitCode = code ?? 128 + constants.signals[signal ?? 'SIGKILL'];
        resolve();
      });
    });
  }

  async end(graceSecs: number): Promise<void> {
    this.#child.kill('SIGTERM');
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), graceSecs * 1000);
    await this.ended;
    clearTimeout(timer);
  }
}
