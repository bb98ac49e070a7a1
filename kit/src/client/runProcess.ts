import type { z } from 'zod';
import { messageOf } from '../common/errors.ts';
import { createLog, type Logger } from './log.ts';
import { serveMetrics } from './metrics.ts';
import type { Running } from './running.ts';
import { type processSettings, readSettings, SettingsError } from './settings.ts';

const STOP_TIMEOUT_MS = 10_000;
/** EX_CONFIG of sysexits.h: starting again will not help. */
export const BAD_SETTINGS_EXIT_CODE = 78;

/** Stops the process as a signal does, but as a failure, whose cause the supervisor can show. */
export type Quit = (cause: string) => void;

/** A process's whole life: read its settings, start, say so, and stop cleanly. Only a signal makes it exit with 0. */
export function runProcess<Schema extends z.ZodObject & z.ZodType<z.infer<typeof processSettings>>>(
  name: string,
  schema: Schema,
  start: (settings: z.infer<Schema>, log: Logger, quit: Quit) => Promise<Running>,
  stopTimeoutMs = STOP_TIMEOUT_MS,
): void {
  const log = createLog(name, 'info');
  const crash = (err: unknown): never => {
    const isSettings = err instanceof SettingsError;
    log.fatal(isSettings ? {} : { err }, messageOf(err));
    process.exit(isSettings ? BAD_SETTINGS_EXIT_CODE : 1);
  };
  process.on('uncaughtException', crash);

  async function live(): Promise<void> {
    const settings = readSettings(schema);
    log.level = settings.NYX_LOG_LEVEL;
    const metrics = settings.NYX_METRICS_LISTEN ? await serveMetrics(settings.NYX_METRICS_LISTEN) : undefined;
    let quit!: Quit;
    const quitting = new Promise<string>((resolve) => (quit = resolve));
    const running = await start(settings, log, quit);
    log.child({}, { level: 'info' }).info('ready');

    const signalled = new Promise<void>((resolve) =>
      process.on('SIGTERM', () => resolve()).on('SIGINT', () => resolve()),
    );
    const cause = await Promise.race([signalled, quitting]);
    setTimeout(() => crash(new Error('It did not stop in time.')), stopTimeoutMs);
    await running.stop();
    await metrics?.stop();
    if (cause !== undefined) throw new Error(cause);
    log.info('stopped');
    process.exit(0);
  }
  live().catch(crash);
}
