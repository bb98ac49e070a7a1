import type { Translation } from '@nythronix/policy/phrase';
import type { INTEGRATIONS } from './integrations.ts';

export const INTEGRATIONS_RU: Translation<typeof INTEGRATIONS> = {};
