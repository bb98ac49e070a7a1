import { runProcess } from '@nythronix/kit/client/runProcess';
import { settingsSchema } from './settings.ts';
import { startWorker } from './worker.ts';

runProcess('worker', settingsSchema, async (settings, log, quit) => {
  // A second HTTP client costs every worker memory, so it is loaded only behind a proxy.
  if (Object.keys(process.env).some((name) => /^https?_proxy$/i.test(name))) {
    (await import('@nythronix/kit/client/fetchThroughProxy')).fetchThroughProxy(process.env);
  }
  return startWorker(settings, log, quit);
});
