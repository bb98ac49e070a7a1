import { setTimeout as delay } from 'node:timers/promises';

const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 250;

/**
 * Repeats `check` until it neither throws nor returns `false`, and returns its value. Past the time limit it throws
 * the last failure. A check that returns nothing has passed, so assert on the result of a `find`.
 */
export async function eventually<Value>(
  check: () => Value | Promise<Value>,
  { timeoutMs = 90_000 }: { timeoutMs?: number } = {},
): Promise<Exclude<Value, false>> {
  const deadlineMs = Date.now() + timeoutMs;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 1.5, LONGEST_PAUSE_MS)) {
    try {
      const value = await check();
      if (value === false) throw new Error(`Still false after ${timeoutMs} ms: ${check.toString()}`);
      return value as Exclude<Value, false>;
    } catch (error) {
      if (Date.now() > deadlineMs) throw error;
    }
    await delay(pauseMs);
  }
}

/** As `eventually`, and a failure quotes the log of the process that was waited for. */
export function eventuallyOrLog<Value>(
  source: { logs(): string },
  check: () => Promise<Value>,
): Promise<Exclude<Value, false>> {
  return eventually(check).catch((error: Error) => {
    throw new Error(`${error.message}\nIt logged:\n${source.logs().slice(-3000)}`, { cause: error });
  });
}
