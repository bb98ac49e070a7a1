import type { Translation } from '@nythronix/policy/phrase';
import type { IDENTITY } from './identity.ts';

export const IDENTITY_RU: Translation<typeof IDENTITY> = {};
