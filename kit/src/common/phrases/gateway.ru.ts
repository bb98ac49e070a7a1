import type { Translation } from '@nythronix/policy/phrase';
import type { GATEWAY } from './gateway.ts';

export const GATEWAY_RU: Translation<typeof GATEWAY> = {};
