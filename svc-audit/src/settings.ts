import { serviceSettings } from '@nythronix/kit/settings';
import type { z } from 'zod';

export const settingsSchema = serviceSettings;
export type Settings = z.infer<typeof settingsSchema>;
