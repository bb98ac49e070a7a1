import type { Findings, RecordedEvent, RecordGap } from '@nythronix/kit/common/surveyLines';
import type { ReadCause } from '../confinement/explain.ts';
import { NotARead } from '../reads/notARead.ts';
import type { Sinks } from '../system/runner.ts';

const MAX_EVENTS_OF_A_SOURCE = 400;
const MAX_PRINTED_BYTES = 4 * 2 ** 20;
const SOURCE_LIMIT_MS = 15_000;
const DENIED = /permission denied|insufficient permissions|not seeing messages/i;
const MISSING = /command not found|no such file|no journal files were found/i;

/** Judges a command as a read, and runs it confined. */
export type ConfinedRead = (
  command: string,
  output: Sinks,
  signal: AbortSignal,
) => Promise<{ exitCode: number; cause?: ReadCause }>;

export interface Period {
  since: Date;
  until: Date;
}

type Source = RecordGap['source'];

/** Collects one history from a machine's records, with whatever kept a part of them from being read. */
export class Records {
  readonly period: Period;
  readonly findings: Findings = { events: [], gaps: [] };
  readonly #read: ConfinedRead;
  readonly #signal: AbortSignal;

  constructor(period: Period, read: ConfinedRead, signal: AbortSignal) {
    this.period = period;
    this.#read = read;
    // Sooner than the survey's own limit, so that one slow source does not cost the others.
    this.#signal = AbortSignal.any([signal, AbortSignal.timeout(SOURCE_LIMIT_MS)]);
  }

  /** What a read prints, in whole lines. If it fell short, a gap says why. */
  async linesOf(source: Source, command: string, lineEnd = '\n'): Promise<string[]> {
    const [stdout, stderr] = [collector(), collector()];
    try {
      const { exitCode, cause } = await this.#read(command, { stdout, stderr }, this.#signal);
      const messages = stderr.text().split('\n').filter(Boolean);
      const denials = messages.filter((line) => DENIED.test(line));
      const absence = messages.find((line) => MISSING.test(line));
      if (this.#signal.aborted) this.miss(source, 'failed', `> ${SOURCE_LIMIT_MS / 1000} s`);
      else if (denials.length > 0) this.miss(source, 'denied', denials.slice(0, 3).join('; '));
      else if (absence) this.miss(source, 'missing', absence);
      // grep exits with 1 when it finds nothing.
      else if (cause || exitCode > 1 || messages.length > 0) this.miss(source, 'failed', messages[0] ?? `${exitCode}`);
      else if (stdout.isCut()) this.miss(source, 'failed', `> ${MAX_PRINTED_BYTES / 2 ** 20} MiB`);
    } catch (error) {
      if (!(error instanceof NotARead)) throw error;
      this.miss(source, 'policy', command.split(' ', 1)[0]!);
    }
    return stdout.text().split(lineEnd).slice(0, -1);
  }

  /** Keeps those of the period, and the newest if they are many. */
  add(source: Source, events: RecordedEvent[]): void {
    const { since, until } = this.period;
    const wanted = newestFirst(events.filter(({ time }) => time >= since && time <= until));
    const kept = wanted.slice(0, MAX_EVENTS_OF_A_SOURCE);
    if (kept.length < wanted.length) this.miss(source, 'too_many', kept.at(-1)!.time.toISOString());
    this.findings.events.push(...kept);
  }

  miss(source: Source, cause: RecordGap['cause'], message: string): void {
    const { gaps } = this.findings;
    const detail = message.replace(/\.$/, '');
    if (!gaps.some((gap) => gap.source === source && gap.cause === cause)) gaps.push({ source, cause, detail });
  }
}

/** Of two at the same time, the one that came later in its record is the newer. */
export function newestFirst(events: RecordedEvent[]): RecordedEvent[] {
  return events.toReversed().sort((one, other) => other.time.getTime() - one.time.getTime());
}

export function unixSecs(time: Date): number {
  return Math.floor(time.getTime() / 1000);
}

export function isWithin(ms: number, one: { time: Date }, other: { time: Date }): boolean {
  return Math.abs(one.time.getTime() - other.time.getTime()) <= ms;
}

function collector(): Sinks['stdout'] & { text(): string; isCut(): boolean } {
  const pieces: Buffer[] = [];
  let size = 0;
  return {
    write(bytes) {
      if ((size += bytes.length) <= MAX_PRINTED_BYTES) pieces.push(Buffer.from(bytes));
    },
    text: () => Buffer.concat(pieces).toString(),
    isCut: () => size > MAX_PRINTED_BYTES,
  };
}
