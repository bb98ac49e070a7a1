import type { Translation } from '@nythronix/policy/phrase';
import type { AUDIT } from './audit.ts';

export const AUDIT_RU: Translation<typeof AUDIT> = {
  'audit.bad_checkpoint': 'Контрольную точку изменили, либо она от другой организации или другого сервера.',
  'chain.rewritten': 'Цепочку переписали на этом событии или раньше: его хеш не совпадает с записанным.',
  'chain.unlinked': 'Оно не следует за предыдущим событием.',
  'chain.edited': 'Его изменили или переместили: хеш не совпадает.',
  'chain.misplaced': 'Его нет или оно не на месте: там стоит событие {sequence}.',
  'chain.details_edited': 'Его подробности изменили.',
  'chain.cut': 'Его нет: конец цепочки отрезан.',
};
