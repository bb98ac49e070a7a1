import { AsyncLocalStorage } from 'node:async_hooks';
import { type Logger, pino } from 'pino';

export type { Logger };

/** The metadata key of the id that follows one request across the mesh. */
export const REQUEST_ID_HEADER = 'x-request-id';
export const currentRequestId = new AsyncLocalStorage<string>();

// A line that can't be written is lost. Pino's own stream would retry for ever on a full disk, and hang the process.
process.stdout.on('error', () => undefined);

export function createLog(name: string, level: string): Logger {
  return pino(
    {
      name,
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      mixin: () => ({ requestId: currentRequestId.getStore() }),
      // A database error's other fields hold the statement and its values.
      serializers: { err: (error: unknown) => (error instanceof Error ? (error.stack ?? error.message) : error) },
    },
    process.stdout,
  );
}
