import type { Translation } from '@nythronix/policy/phrase';
import type { REASONS } from '@nythronix/policy/reasons';

export const POLICY_RU: Translation<typeof REASONS> = {
  'policy.all_reads': 'Каждый шаг — известное чтение.',
};
