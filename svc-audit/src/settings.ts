import { serviceSettings } from '@nythronix/kit/client/settings';
import type { z } from 'zod';

export const settingsSchema = serviceSettings;
export type Settings = z.infer<typeof settingsSchema>;
