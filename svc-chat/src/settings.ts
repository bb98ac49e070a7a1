import { numberSetting, serviceSettings } from '@nythronix/kit/settings';
import type { z } from 'zod';

export const settingsSchema = serviceSettings.extend({
  NYX_OFFLINE_AFTER_SECS: numberSetting
    .default(15)
    .describe('How long a worker may send no heartbeat before its channels show it as offline.'),
});
export type Settings = z.infer<typeof settingsSchema>;
