import { closeSync, fstatSync, openSync, renameSync, writeSync } from 'node:fs';

const MAX_LOG_BYTES = 20 * 1024 * 1024;

/** A log that keeps its latest lines: when full it becomes `<path>.1`, in place of the one before. */
export class LogFile {
  readonly #path: string;
  readonly #maxBytes: number;
  #descriptor: number | undefined;
  #bytes: number;

  constructor(path: string, maxBytes = MAX_LOG_BYTES) {
    this.#path = path;
    this.#maxBytes = maxBytes;
    this.#descriptor = openSync(path, 'a', 0o600);
    this.#bytes = fstatSync(this.#descriptor).size;
  }

  write(line: string): void {
    if (this.#descriptor === undefined) return;
    try {
      if (this.#bytes >= this.#maxBytes) {
        renameSync(this.#path, `${this.#path}.1`);
        const full = this.#descriptor;
        this.#descriptor = openSync(this.#path, 'a', 0o600);
        this.#bytes = 0;
        closeSync(full);
      }
      this.#bytes += writeSync(this.#descriptor, `${line}\n`);
    } catch {
      // A full disk is when operators need the product most: losing a line is better than stopping it.
    }
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
