import type { Translation } from '@nythronix/policy/phrase';
import type { MEMORY } from './memory.ts';

export const MEMORY_RU: Translation<typeof MEMORY> = {};
