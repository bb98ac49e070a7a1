import type { Translation } from '@nythronix/policy/phrase';
import type { INTEGRATIONS } from './integrations.ts';

export const INTEGRATIONS_RU: Translation<typeof INTEGRATIONS> = {
  'auth.invalid/hook': 'Секрет неверен, или хук удалён.',
  'request.too_large/alerts': 'В запросе не больше {limit} {limit|алерта|алертов|алертов}, а в этом их {count}.',
  'alert.invalid/not_object': 'Алерт {number} должен быть объектом JSON, например {"name": "Backup failed"}.',
  'alert.invalid/not_json': 'Тело запроса — не JSON: {cause}.',
  'request.invalid/notifier_kind': 'Выберите вид: Slack, Telegram или вебхук.',
  'notifier.invalid/bot_token': 'Токен бота выглядит так: 123456:ABC-def.',
  'notifier.invalid/chat_id': 'Id чата — это число вроде -1001234567890 или @имя публичного канала.',
  'notifier.invalid/url': 'Укажите адрес, который начинается с https://.',
  'notifier.invalid/url_password': 'В адресе не может быть имени пользователя или пароля.',
  'notifier.invalid/url_host': 'Имя хоста в адресе слишком длинное.',
  'auth.forbidden/schedule_scope': 'Текст расписания — это сообщение, поэтому ключу нужна ещё и область доступа chat.',
  'request.invalid/schedule_text': 'Расписанию нужен текст.',
  'schedule.invalid/run': 'В расписании нельзя использовать /run. Попросите словами, и команды выполнит воркер.',
  'alert_hook.not_found': 'Хука алертов «{name}» нет. Проверьте название.',
  'alert_hook.name_taken': 'Хук алертов «{name}» уже есть. Выберите другое название.',
  'schedule.not_found': 'Расписания «{name}» нет. Проверьте название.',
  'schedule.name_taken': 'Расписание «{name}» уже есть. Выберите другое название.',
  'notifier.not_found': 'Уведомления «{name}» нет. Проверьте название.',
  'notifier.name_taken': 'Уведомление «{name}» уже есть. Выберите другое название.',
  'integration.too_many': 'В организации их может быть не больше {limit}. Сначала удалите что-нибудь.',
  'notifier.invalid/plain_http':
    'Это адрес HTTP без шифрования. Администратор сервера может разрешить его в {setting}.',
  'schedule.invalid':
    '«{typed}» — не расписание: {cause}. Укажите время, например 08:00, или поля cron, например «0 8 * * mon-fri».',
  'schedule.invalid/fields': 'в нём должно быть пять полей',
  'schedule.invalid/hashed': 'H не поддерживается',
};
