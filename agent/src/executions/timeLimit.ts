const DEFAULT_TIMEOUT_SECS = 60;
const TIMED_OUT = Symbol('timed out');
/** As the timeout program gives it. */
export const TIMED_OUT_EXIT_CODE = 124;
/** A longer delay would overflow, and fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface Ending {
  exitCode: number;
  timedOut: boolean;
}

export function limitMsOf({ timeoutSecs }: { timeoutSecs: number }): number {
  return (timeoutSecs || DEFAULT_TIMEOUT_SECS) * 1000;
}

/** Runs a command whose signal aborts at the time limit, or with any of the other signals. */
export async function withTimeLimit(
  limitMs: number,
  others: AbortSignal[],
  run: (signal: AbortSignal) => Promise<number>,
): Promise<Ending> {
  const ending = new AbortController();
  const abort = (): void => ending.abort();
  const timer = setTimeout(() => ending.abort(TIMED_OUT), Math.min(limitMs, MAX_TIMER_MS));
  for (const other of others) other.addEventListener('abort', abort);
  if (others.some((other) => other.aborted)) abort();
  try {
    const exitCode = await run(ending.signal);
    const timedOut = ending.signal.reason === TIMED_OUT;
    return { exitCode: timedOut ? TIMED_OUT_EXIT_CODE : exitCode, timedOut };
  } finally {
    clearTimeout(timer);
    for (const other of others) other.removeEventListener('abort', abort);
  }
}
