import { runProcess } from '@nythronix/kit/runProcess';
import { settingsSchema } from './settings.ts';
import { startWorker } from './worker.ts';

runProcess('worker', settingsSchema, async (settings, log) =>
  startWorker(settings, log, () => process.kill(process.pid, 'SIGTERM')),
);
