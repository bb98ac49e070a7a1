import type { Translation } from '@nythronix/policy/phrase';
import type { CHAT } from './chat.ts';

export const CHAT_RU: Translation<typeof CHAT> = {};
