type Cleanup = () => unknown;

const runCleanups: Cleanup[] = [];
const fileCleanups: Cleanup[] = [];

/** Registers work for the end of the run. The latest registered runs first. */
export function atEndOfRun(cleanup: Cleanup): void {
  runCleanups.push(cleanup);
}

/** Registers work for the end of the current test file, so that idle processes do not pile up over a run. */
export function atEndOfFile(cleanup: Cleanup): void {
  fileCleanups.push(cleanup);
}

export function endFile(): Promise<void> {
  return runAll(fileCleanups.splice(0));
}

/** Mocha calls this by itself. A script that uses the harness calls it before it ends. */
export function endRun(): Promise<void> {
  return runAll([...runCleanups.splice(0), ...fileCleanups.splice(0)]);
}

async function runAll(cleanups: Cleanup[]): Promise<void> {
  const failures: unknown[] = [];
  for (const cleanup of cleanups.reverse()) {
    try {
      await cleanup();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw new AggregateError(failures, `Cleaning up failed: ${failures.join('; ')}`);
}
