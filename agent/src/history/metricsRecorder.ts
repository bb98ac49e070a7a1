import type { Logger } from '@nythronix/kit/client/log';
import type { Clock } from '@nythronix/kit/common/clock';
import { formatSamples, peaksOf } from '@nythronix/kit/common/surveyLines';
import type { Survey } from '@nythronix/proto/exec';
import { type Counters, measure, readCounters } from './measure.ts';
import { loadSamples, MINUTE_MS, storeSample } from './metricsFile.ts';

/** A timer may fire a little early, and must still find the minute ended. */
const MARGIN_MS = 50;
/** A shorter one would mostly show the work of answering. */
const SHORTEST_SAMPLE_MS = 20_000;

/** Stores a sample at the end of each minute. Between them it holds five numbers and a timer. */
export class MetricsRecorder {
  readonly #path: string;
  readonly #clock: Clock;
  readonly #log: Logger;
  /** As the present minute began. Unset where there is no /proc. */
  #counters?: Counters;
  #timer?: NodeJS.Timeout;
  #isFailing = false;

  constructor(path: string, clock: Clock, log: Logger) {
    this.#path = path;
    this.#clock = clock;
    this.#log = log;
    try {
      this.#counters = readCounters();
      this.#awaitEndOfMinute();
    } catch (err) {
      log.warn({ err }, 'this system gives no metrics');
    }
  }

  /** The stored minutes of the period, and as much of the present one as has passed. */
  async report({ sinceTime, untilTime, stepMinutes }: Survey): Promise<string> {
    const now = this.#clock.now();
    const samples = await loadSamples(this.#path, now);
    const isUpToDate = Number(samples.at(-1)?.time) + MINUTE_MS + SHORTEST_SAMPLE_MS > now.getTime();
    if (this.#counters && !isUpToDate) samples.push(await measure(startOfMinute(now), this.#counters, readCounters()));
    const wanted = samples.filter(({ time }) => time >= startOfMinute(sinceTime ?? now) && time <= (untilTime ?? now));
    return formatSamples(peaksOf(wanted, stepMinutes || 1));
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #awaitEndOfMinute(): void {
    const now = this.#clock.now();
    const leftMs = MINUTE_MS - (now.getTime() % MINUTE_MS);
    this.#timer = setTimeout(() => void this.#record(startOfMinute(now)), leftMs + MARGIN_MS).unref();
  }

  async #record(minute: Date): Promise<void> {
    this.#awaitEndOfMinute();
    try {
      const before = this.#counters!;
      this.#counters = readCounters();
      await storeSample(this.#path, await measure(minute, before, this.#counters));
      this.#isFailing = false;
    } catch (err) {
      if (!this.#isFailing) this.#log.warn({ err }, 'metrics cannot be recorded for now');
      this.#isFailing = true;
    }
  }
}

function startOfMinute(time: Date): Date {
  return new Date(time.getTime() - (time.getTime() % MINUTE_MS));
}
