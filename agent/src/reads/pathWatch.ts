const MAX_PATH_BYTES = 4096;
const HEADER_BYTES = 16;

/** The path that a thread is looking at, in shared memory: a thread that is stuck can't send a message. */
export class PathWatch {
  readonly memory: SharedArrayBuffer;
  readonly #header: Float64Array;
  readonly #path: Buffer;

  constructor(memory = new SharedArrayBuffer(HEADER_BYTES + MAX_PATH_BYTES)) {
    this.memory = memory;
    this.#header = new Float64Array(memory, 0, 2);
    this.#path = Buffer.from(memory, HEADER_BYTES);
  }

  set(path: string): void {
    this.#header[0] = nowMs();
    this.#header[1] = this.#path.write(path);
  }

  /** The path, if the thread has been at it for this long. */
  stuckOn(forMs: number): string | undefined {
    const [since = 0, length = 0] = this.#header;
    return length > 0 && nowMs() - since >= forMs ? this.#path.toString('utf8', 0, length) : undefined;
  }
}

/** The same in every thread. */
function nowMs(): number {
  return process.uptime() * 1000;
}
