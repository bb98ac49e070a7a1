import { numberSetting, serviceSettings } from '@nythronix/kit/client/settings';
import type { z } from 'zod';

export const settingsSchema = serviceSettings.extend({
  NYX_RESULT_GRACE_SECS: numberSetting
    .max(86_400)
    .default(120)
    .describe('How long a machine may be away, or late, before the outcome of a change on it counts as unknown.'),
  NYX_RECONNECT_GRACE_SECS: numberSetting
    .max(600)
    .default(30)
    .describe('How long a read, or a command that has yet to start, waits for its machine to reconnect.'),
  NYX_OUTPUT_RETENTION_DAYS: numberSetting
    .max(36_500)
    .default(30)
    .describe("How long commands' full output is kept. Records, traces and audit events stay."),
});
export type Settings = z.infer<typeof settingsSchema>;
