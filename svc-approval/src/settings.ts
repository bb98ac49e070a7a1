import { numberSetting, pathsSetting, serviceSettings } from '@nythronix/kit/client/settings';
import type { z } from 'zod';

export const settingsSchema = serviceSettings.extend({
  NYX_PROTECTED_PATHS: pathsSetting.describe('Folders that are secrets for every organization, separated by colons.'),
  NYX_TOKEN_TTL_SECS: numberSetting
    .max(600)
    .default(600)
    .describe('How long a token is valid. It can only be shortened.'),
  NYX_CARD_TTL_SECS: numberSetting.max(2_592_000).default(86_400).describe('How long a card waits for a decision.'),
});
export type Settings = z.infer<typeof settingsSchema>;
