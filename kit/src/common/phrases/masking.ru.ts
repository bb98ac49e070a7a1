import type { Translation } from '@nythronix/policy/phrase';
import type { MASKING } from './masking.ts';

export const MASKING_RU: Translation<typeof MASKING> = {
  'request.invalid/secret_is_mask': 'Это сама маска. Введите текст, который нужно скрыть.',
};
