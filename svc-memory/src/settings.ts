import { numberSetting, serviceSettings } from '@nythronix/kit/client/settings';
import type { z } from 'zod';

export const settingsSchema = serviceSettings.extend({
  NYX_ROLLUP_AFTER_RECORDS: numberSetting
    .default(40)
    .describe('A rollup falls due when this many notes or messages are not yet in their summary.'),
  NYX_ROLLUP_AFTER_BYTES: numberSetting.default(8192).describe('It also falls due when they hold this much text.'),
  NYX_ROLLUP_AFTER_SECS: numberSetting
    .default(86_400)
    .describe('It also falls due when the oldest of them is this old.'),
  NYX_ROLLUP_RETRY_SECS: numberSetting
    .default(120)
    .describe('When a rollup that was not committed is offered again. It doubles each time, up to 32 times this.'),
  NYX_ROLLUP_SWEEP_SECS: numberSetting
    .default(10)
    .describe('How often the rollup queue is refilled from MySQL, in case Redis lost its jobs.'),
});
export type Settings = z.infer<typeof settingsSchema>;
