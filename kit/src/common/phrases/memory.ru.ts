import type { Translation } from '@nythronix/policy/phrase';
import type { MEMORY } from './memory.ts';

export const MEMORY_RU: Translation<typeof MEMORY> = {
  'request.invalid/short_mask':
    'Укажите не меньше {least} {least|символа|символов|символов}: более короткая строка испортит обычный текст.',
  'memory.note_not_found': 'Заметки {id} нет. Откройте список заметок воркера.',
  'memory.already_superseded': 'Эту заметку уже исправили. Исправьте новую.',
  'memory.summary_not_found': 'У воркера нет такой сводки.',
  'memory.stale_rollup': 'Сводка тем временем изменилась. Если понадобится, её предложат снова.',
  'request.invalid/through_position':
    'В through_position нужно передать значение, пришедшее вместе с заданием на сводку.',
};
