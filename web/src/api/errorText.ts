import { messageOf, NyxError } from '@nythronix/kit/common/errors';
import { defineWords } from '../i18n/defineWords.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { worded } from '../i18n/worded.ts';

/** The server writes English. Where its sentence says more than a fixed one could, English is left undefined. */
const errorWords = defineWords({
  'service.unavailable': ['The server is not answering. Try again.', 'Сервер не отвечает. Попробуйте ещё раз.'],
  'service.disk_full': [undefined, 'На диске базы данных Nythronix кончилось место. Освободите его и повторите.'],
  'service.read_only': [
    undefined,
    'База данных Nythronix или её диск доступны только для чтения. Разрешите запись и повторите.',
  ],
  'request.rate_limited': [undefined, 'Слишком много попыток. Подождите немного и повторите.'],
  'request.too_large': [undefined, 'Запрос слишком велик. Сократите его.'],
  'auth.wrong_password': [undefined, 'Неверная почта или пароль.'],
  'auth.too_many_attempts': [undefined, 'Слишком много попыток. Повторите через несколько минут.'],
  'auth.weak_password': [undefined, 'Пароль должен быть не короче 8 символов.'],
  'auth.deactivated': [undefined, 'Ваш аккаунт деактивирован. Обратитесь к администратору.'],
  'auth.forbidden': [undefined, 'Вашей роли для этого недостаточно. Обратитесь к администратору.'],
  'auth.sign_up_closed': [undefined, 'На этот сервер попадают по приглашению. Обратитесь к администратору.'],
  'sso.required': [undefined, 'В эту организацию входят через SSO.'],
  'account.exists': [undefined, 'С этой почтой уже есть аккаунт. Войдите в него.'],
  'invitation.invalid': [undefined, 'Ссылка неверна, использована или истекла. Попросите новую у администратора.'],
  'operator.exists': [undefined, 'Оператор с этой почтой уже есть.'],
  'operator.invalid_email': [undefined, 'Это не адрес почты. Напишите его как name@example.com.'],
  'operator.last_owner': [undefined, 'Последний владелец должен остаться. Сначала назначьте другого.'],
  'operator.outranked': [undefined, 'Это может сделать только владелец.'],
  'operator.own_categories': [undefined, 'Свои категории меняет только владелец. Попросите другого администратора.'],
  'organization.invalid_time_zone': [undefined, 'Такого часового пояса нет. Укажите его как Europe/Moscow.'],
  'label.invalid': [
    undefined,
    'Метки пишутся как role=web, env=prod: буквы, цифры и . _ / -, по одному значению на ключ.',
  ],
  'policy.changed': [undefined, 'Политику только что изменил кто-то другой. Проверьте её и повторите.'],
  'policy.owner_only': [undefined, 'Ослабить политику может только владелец.'],
  'preset.in_use': [undefined, 'Этим пресетом пользуется воркер. Сначала выберите ему другой.'],
  'channel.archived': [undefined, 'Канал в архиве. Сначала восстановите его.'],
  'worker.offline': [undefined, 'Воркер не в сети. Запустите его и проверьте снова.'],
  'worker.no_model': [undefined, 'У воркера нет модели. Задайте её супервизору.'],
  'worker.stopped': [undefined, 'Воркер остановлен. Запустите его в разделе «Воркеры».'],
  'approval.not_found': [undefined, 'Такой карточки нет. Возможно, ссылка из другой организации.'],
  'approval.two_person': [undefined, 'Вы сами просили об этом, поэтому подтвердить должны двое других.'],
  'approval.already_decided': [undefined, 'По этой карточке уже принято решение.'],
  'approval.outdated': [undefined, 'Политика изменилась. Отклоните карточку и запросите подтверждение заново.'],
  'approval.expired': [undefined, 'Срок карточки истёк. Запросите подтверждение заново.'],
  'approval.forbidden_category': [undefined, 'У вас нет категорий, нужных для этой команды.'],
  'rollout.running': [undefined, 'Раскатка ещё идёт. Остановите её и дождитесь запущенных машин.'],
  'rollout.nothing_left': [undefined, 'Машин для повтора не осталось.'],
  'approval.required': [undefined, 'Для этой команды нужно подтверждение.'],
});

export function errorText(error: unknown): string {
  if (error instanceof NyxError && error.phrase.key) return worded(error.phrase);
  return error instanceof NyxError ? codedText(error.code, error.message) : messageOf(error);
}

export function codedText(code: string, serverText: string): string {
  return wordFor(errorWords, code) ?? serverText;
}
