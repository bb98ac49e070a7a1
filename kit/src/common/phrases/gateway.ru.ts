import type { Translation } from '@nythronix/policy/phrase';
import type { GATEWAY } from './gateway.ts';

export const GATEWAY_RU: Translation<typeof GATEWAY> = {
  'auth.required/bearer': 'Сначала войдите или передайте «authorization: Bearer <token>».',
  'service.unavailable/stopping': 'Шлюз останавливается. Повторите попытку.',
  'tls.required': 'Подключайтесь по TLS. Без шифрования можно только с этой же машины.',
  'service.unavailable/service': 'Сервис не ответил. Повторите попытку.',
  'request.invalid/one_message': 'Этот вызов принимает одно сообщение.',
  'request.too_large/message': 'Сообщение занимает {bytes} {bytes|байт|байта|байт}, а предел — {limit}.',
  'request.invalid/cut_short': 'Запрос оборвался посреди сообщения.',
  'auth.cross_site': 'Этот вызов доступен только кабинету по адресу {url}.',
  'alert_hook.not_found/address': 'Это не адрес хука алертов.',
  'auth.required/hook': 'Передайте секрет хука так: Authorization: Bearer SECRET',
  'request.too_large/alert_body': 'Тело запроса — не больше 4 МБ. Задайте max_alerts у получателя в Alertmanager.',
  'request.unknown_method': 'Метода {path} нет.',
  'request.rate_limited/open':
    'Для {whose} уже открыто вызовов: {limit}, и это предел. Сначала завершите часть из них.',
  'request.rate_limited':
    'Для {whose} предел — {limit} {limit|вызов|вызова|вызовов} за {window} с. Повторите через {secs} с.',
  'limited.address': 'этого адреса',
  'limited.credential': 'этих учётных данных',
  'limited.organization': 'этой организации',
};
