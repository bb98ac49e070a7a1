import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from './log.ts';

/** Whatever starts returns one of these. */
export interface Running {
  stop(): Promise<void>;
}

/** Waits, and returns early instead of throwing when the signal aborts. */
export async function pause(durationMs: number, signal?: AbortSignal): Promise<void> {
  await sleep(durationMs, undefined, { signal }).catch(() => undefined);
}

/** Does the work now and again after each interval. A failure is logged, and the next round still comes. */
export function repeat(
  { name, intervalMs, log }: { name: string; intervalMs: number; log: Logger },
  work: (signal: AbortSignal) => Promise<void>,
): Running {
  const stopping = new AbortController();
  const { signal } = stopping;
  const loop = (async () => {
    while (!signal.aborted) {
      await work(signal).catch((err: unknown) => {
        if (!signal.aborted) log.warn({ err }, `${name} failed`);
      });
      await pause(intervalMs, signal);
    }
  })();
  return {
    async stop() {
      stopping.abort();
      await loop;
    },
  };
}
