import { AsyncLocalStorage } from 'node:async_hooks';
import { type Logger, pino } from 'pino';

export type { Logger };

/** The metadata key of the id that follows one request across the mesh. */
export const REQUEST_ID_HEADER = 'x-request-id';
export const currentRequestId = new AsyncLocalStorage<string>();

export function createLog(name: string, level: string): Logger {
  return pino({
    name,
    level,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
    mixin: () => ({ requestId: currentRequestId.getStore() }),
    // A database error's other fields hold the statement and its values.
    serializers: { err: (error: unknown) => (error instanceof Error ? (error.stack ?? error.message) : error) },
  });
}
