import type { Translation } from '@nythronix/policy/phrase';
import type { AUDIT } from './audit.ts';

export const AUDIT_RU: Translation<typeof AUDIT> = {};
