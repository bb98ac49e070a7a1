import { isTransient } from '../common/errors.ts';
import { pause } from './running.ts';

/** Doubles from firstMs up to maxMs, jittered so that many callers do not return at once. */
export function backoffMs(attempt: number, firstMs: number, maxMs: number): number {
  return Math.min(maxMs, firstMs * 2 ** attempt) * (0.5 + Math.random() / 2);
}

/** Repeats an idempotent call for as long as the control plane is away, or until the signal aborts. */
export async function retryTransient<T>(call: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    signal.throwIfAborted();
    try {
      return await call();
    } catch (error) {
      if (!isTransient(error)) throw error;
      await pause(backoffMs(attempt, 100, 3000), signal);
    }
  }
}
