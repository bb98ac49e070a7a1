import type { Translation } from '@nythronix/policy/phrase';
import type { WORKERS } from './workers.ts';

export const WORKERS_RU: Translation<typeof WORKERS> = {};
