import type { Translation } from '@nythronix/policy/phrase';
import type { AUDIT } from './audit.ts';

export const AUDIT_RU: Translation<typeof AUDIT> = {
  'audit.bad_checkpoint': 'Контрольную точку изменили, либо она от другой организации или другого сервера.',
};
