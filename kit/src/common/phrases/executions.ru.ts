import type { Translation } from '@nythronix/policy/phrase';
import type { EXECUTIONS } from './executions.ts';

export const EXECUTIONS_RU: Translation<typeof EXECUTIONS> = {};
