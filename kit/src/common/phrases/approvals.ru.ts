import type { Translation } from '@nythronix/policy/phrase';
import type { APPROVALS } from './approvals.ts';

export const APPROVALS_RU: Translation<typeof APPROVALS> = {};
