import { constants } from 'node:fs';
import { type FileHandle, mkdir, open, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Logger } from '@nythronix/kit/client/log';
import { messageOf } from '@nythronix/kit/common/errors';
import { type GuardStep, Outcome, Result, type Start, type StepKind } from '@nythronix/proto/exec';
import type { SupervisorRef } from './supervisor.ts';

/** The start of a file, where the running step's supervisor writes its status line. */
const STATUS_BYTES = 128;
/** So many files are kept at this size between changes, so that a full disk still takes their entries. */
const RESERVED_FILES = 4;
const RESERVED_BYTES = 64 * 1024;
/** How much of each stream goes with a result that is kept in that room. */
const KEPT_OUTPUT_BYTES = 8 * 1024;
const ONLY_THE_END = "\nnythronix: the machine's disk was full, so only the end of this output was kept.\n";

/** A step changes the machine, so it never starts twice. A check is not one: it can be repeated. */
export type StepName = 'command' | 'rollback' | `${StepKind} ${number}`;
export type Change = Pick<Start, 'executionId' | 'command' | 'timeoutSecs' | 'guard' | 'plan' | 'secret' | 'upgrade'>;

export interface StepEnd {
  exitCode: number;
  timedOut: boolean;
  /** When it ended. If `exitUnknown`, when it started. */
  timeMs: number;
  durationMs: number;
  exitUnknown?: boolean;
  /** It ran, at least in part, while the agent was away. */
  wasAdopted?: boolean;
  /** What ended it from outside. */
  endedBy?: 'cancel' | 'stop';
  /** The end of what it printed. Not for a single command, whose whole output is kept apart. */
  tail?: string;
}

export type Entry =
  | { type: 'accepted'; change: Change }
  | { type: 'started'; step: StepName; supervisor: SupervisorRef; timeMs: number }
  | { type: 'ended'; step: StepName; end: StepEnd }
  /** It has failed, and the way back begins. */
  | { type: 'checked'; steps: GuardStep[] }
  | { type: 'cancelled' }
  /** An encoded Result, in base64. */
  | { type: 'finished'; result: string };
type EntryOf<Type> = Extract<Entry, { type: Type }>;

/** The step logs of the changes that are under way, one file each. */
export class StepLogs {
  /** Those that an earlier run of the agent left open. */
  readonly recovered: StepLog[] = [];
  readonly #folder: string;
  readonly #log: Logger;
  readonly #taken = new Set<number>();

  private constructor(folder: string, log: Logger) {
    this.#folder = folder;
    this.#log = log;
  }

  static async open(folder: string, log: Logger): Promise<StepLogs> {
    const logs = new StepLogs(folder, log);
    const names = await mkdir(folder, { recursive: true, mode: 0o700 })
      .then(() => readdir(folder))
      .catch((error: unknown): string[] => {
        log.warn({ reason: messageOf(error) }, 'cannot open the step logs');
        return [];
      });
    const stored = names.filter((name) => /^\d+$/.test(name)).map(Number);
    for (const number of new Set([...Array(RESERVED_FILES).keys(), ...stored])) {
      const stepLog = logs.#take(number);
      if (stored.includes(number) && (await stepLog.load())) logs.recovered.push(stepLog);
      else await stepLog.release();
    }
    return logs;
  }

  begin({ executionId, command, timeoutSecs, guard, plan, secret, upgrade }: Change): StepLog {
    let number = 0;
    while (this.#taken.has(number)) number++;
    const stepLog = this.#take(number);
    void stepLog.append({
      type: 'accepted',
      change: { executionId, command, timeoutSecs, guard, plan, secret, upgrade },
    });
    return stepLog;
  }

  #take(number: number): StepLog {
    this.#taken.add(number);
    const onRelease = (): void => void this.#taken.delete(number);
    return new StepLog(join(this.#folder, String(number)), number < RESERVED_FILES, onRelease, this.#log);
  }
}

/**
 * How far one change has got: a line of JSON for each entry. A failed write stops nothing, since a clean-up must run
 * on a broken disk too. It gives the file up, because a log with a gap could start a step twice.
 */
export class StepLog {
  readonly #path: string;
  readonly #isReserved: boolean;
  readonly #onRelease: () => void;
  readonly #log: Logger;
  readonly #entries: Entry[] = [];
  #offset = STATUS_BYTES;
  #hasFailed = false;
  #isReleased = false;
  #isRecovered = false;
  #writes: Promise<void> = Promise.resolve();

  constructor(path: string, isReserved: boolean, onRelease: () => void, log: Logger) {
    this.#path = path;
    this.#isReserved = isReserved;
    this.#onRelease = onRelease;
    this.#log = log;
  }

  get change(): Change {
    return this.last('accepted')!.change;
  }

  /** An earlier run of the agent began it. */
  get isRecovered(): boolean {
    return this.#isRecovered;
  }

  get hasStarted(): boolean {
    return this.#entries.some(({ type }) => type === 'started');
  }

  /** After a reboot only a guard, a plan or an upgrade has work left, so nothing else waits for the disk. */
  get #outlastsReboot(): boolean {
    const change = this.last('accepted')?.change;
    return (change?.guard ?? change?.plan ?? change?.upgrade) !== undefined;
  }

  last<Type extends Entry['type']>(type: Type, step?: StepName): EntryOf<Type> | undefined {
    return this.#entries.findLast(
      (entry): entry is EntryOf<Type> => entry.type === type && (!('step' in entry) || entry.step === step),
    );
  }

  /** False if the file holds no change. A line that a power cut tore ends the log. */
  async load(): Promise<boolean> {
    const text = (await readFile(this.#path).catch(this.#warn))?.subarray(STATUS_BYTES).toString() ?? '';
    for (const line of text.split('\0', 1)[0]!.split('\n').slice(0, -1)) {
      try {
        this.#entries.push(JSON.parse(line) as Entry);
      } catch (error) {
        this.#log.warn({ reason: messageOf(error), path: this.#path }, 'a step log is damaged');
        return false;
      }
      this.#offset += Buffer.byteLength(line) + 1;
    }
    this.#isRecovered = this.last('accepted') !== undefined;
    return this.#isRecovered;
  }

  append(entry: Entry): Promise<void> {
    if (this.#isReleased) return this.#writes;
    this.#entries.push(entry);
    const line = Buffer.from(`${JSON.stringify(entry)}\n\0`);
    const mustLast = this.#outlastsReboot && entry.type !== 'accepted';
    return this.#write(async (file) => {
      const { bytesWritten } = await file.write(line, 0, line.length, this.#offset);
      if (bytesWritten < line.length) throw new Error('The disk is full.');
      this.#offset += line.length - 1;
      if (mustLast) await file.datasync();
    });
  }

  /** Later entries count as written only after this too. It never rejects. */
  waitFor(write: Promise<void>): void {
    this.#writes = this.#writes.then(() => write);
  }

  /** For a supervisor, which starts in another folder, to write its status line to. */
  get statusPath(): string {
    return resolve(this.#path);
  }

  async readStatus(): Promise<string> {
    return (await readFile(this.#path).catch(this.#warn))?.toString('latin1', 0, STATUS_BYTES) ?? '';
  }

  /** What the command printed, kept beside the log. There may be no room for it. */
  async saveOutput(output: Partial<Outcome>): Promise<void> {
    const bytes = Outcome.encode(Outcome.create(output)).finish();
    await writeFile(`${this.#path}.output`, bytes, { mode: 0o600 }).catch(this.#warn);
  }

  async loadOutput(): Promise<Outcome | undefined> {
    return readFile(`${this.#path}.output`)
      .then((bytes) => Outcome.decode(bytes))
      .catch((error: NodeJS.ErrnoException) => (error.code === 'ENOENT' ? undefined : this.#warn(error)));
  }

  /** For a result that the journal has no room for. */
  keepResult(result: Result): Promise<void> {
    const kept = Result.encode({ ...result, outcome: result.outcome && withShortOutput(result.outcome) }).finish();
    return this.append({ type: 'finished', result: Buffer.from(kept).toString('base64') });
  }

  get keptResult(): Result | undefined {
    const entry = this.last('finished');
    return entry && Result.decode(Buffer.from(entry.result, 'base64'));
  }

  /** Wipes the file, and frees it for another change. */
  async release(): Promise<void> {
    this.#isReleased = true;
    await this.#write(async (file) => {
      await file.writeFile(Buffer.alloc(Math.max(this.#isReserved ? RESERVED_BYTES : 0, this.#offset)));
      // A log that came back after a power cut would have a finished change checked again.
      if (this.#outlastsReboot) await file.datasync();
    });
    if (!this.#isReserved) await rm(this.#path, { force: true }).catch(this.#warn);
    await rm(`${this.#path}.output`, { force: true }).catch(this.#warn);
    this.#onRelease();
  }

  /** Writes happen one at a time, in the order asked. */
  #write(write: (file: FileHandle) => Promise<void>): Promise<void> {
    this.#writes = this.#writes
      .then(async () => {
        if (this.#hasFailed) return;
        const file = await open(this.#path, constants.O_RDWR | constants.O_CREAT, 0o600);
        await write(file).finally(() => file.close());
      })
      .catch(async (error: unknown) => {
        this.#warn(error);
        this.#hasFailed = true;
        await rm(this.#path, { force: true }).catch(this.#warn);
      });
    return this.#writes;
  }

  readonly #warn = (error: unknown): undefined => {
    this.#log.warn({ reason: messageOf(error), path: this.#path }, 'cannot use a step log');
  };
}

function withShortOutput(outcome: Outcome): Outcome {
  const { stdout, stderr } = outcome;
  if (Math.max(stdout.length, stderr.length) <= KEPT_OUTPUT_BYTES) return outcome;
  return {
    ...outcome,
    stdout: stdout.subarray(-KEPT_OUTPUT_BYTES),
    stderr: Buffer.concat([stderr.subarray(-KEPT_OUTPUT_BYTES), Buffer.from(ONLY_THE_END)]),
    truncated: true,
  };
}
