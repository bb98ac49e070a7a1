import type { Translation } from '@nythronix/policy/phrase';
import type { EDITS } from './edits.ts';

export const EDITS_RU: Translation<typeof EDITS> = {
  'record.changed': 'Кто-то уже изменил {fields}, поэтому ничего не сохранено. Сначала посмотрите новое значение.',
  'request.invalid/edit_field': 'Этот запрос не меняет {field}. Он меняет {fields}.',
  'request.invalid/edit_value': 'В edit указано поле {field}, но в запросе нет его значения.',
  'request.invalid/edit_expected': 'Ожидаемое значение {field} должно быть в JSON, а само поле указано в edit.',
  'request.invalid/nothing_to_change': 'Укажите settings, name или archived.',
  'auth.forbidden/limits_of_worker': 'Машины воркера и его дневной лимит меняет только администратор. Попросите его.',
  'sso.invalid/incomplete': 'Единый вход ещё не настроен. Укажите также издателя (issuer) и Client ID.',
  'worker.archived': '{worker} в архиве. Сначала восстановите его в разделе «Воркеры».',
};
