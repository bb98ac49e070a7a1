const cleanups: (() => unknown)[] = [];

/** Registers work for the end of the run. The latest registered runs first. */
export function atEndOfRun(cleanup: () => unknown): void {
  cleanups.push(cleanup);
}

/** Mocha calls this by itself. A script that uses the harness calls it before it ends. */
export async function endRun(): Promise<void> {
  const failures: unknown[] = [];
  for (let cleanup = cleanups.pop(); cleanup; cleanup = cleanups.pop()) {
    try {
      await cleanup();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw new AggregateError(failures, `Cleaning up failed: ${failures.join('; ')}`);
}
