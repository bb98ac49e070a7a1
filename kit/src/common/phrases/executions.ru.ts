import type { Translation } from '@nythronix/policy/phrase';
import type { EXECUTIONS } from './executions.ts';

export const EXECUTIONS_RU: Translation<typeof EXECUTIONS> = {
  'machine.not_found/none_enrolled': 'Пока не подключено ни одной машины. Добавьте её в разделе «Машины».',
  'machine.ambiguous': 'Укажите, где выполнить: например, /run @{first} df -h, или @* для всех. Машины: {names}',
  'request.invalid/one_target': 'Укажите ровно одно: machine, selector или skill_call.',
  'request.invalid/skill_call': 'Вызов скила запрашивает воркер, без команды и без проверки.',
  'machine.reads_only/all': 'На всех этих машинах разрешено только чтение.',
  'approval.required': 'Нужно подтверждение ({categories}). {reason}',
  'service.unavailable/reconnecting': '{machine} переподключается.',
  'exec.not_found': 'Такого выполнения нет. Проверьте его id.',
  'exec.cancelled': 'Отменено до запуска.',
  'request.too_large/fleet_read':
    'Команда с пояснением слишком длинна для {count} {count|машины|машин|машин}: в сумме допустимо 4 МиБ.',
  'rollout.running': 'Раскатка ещё идёт. Остановите её и дождитесь запущенных машин.',
  'rollout.nothing_left': 'Машин для повтора не осталось.',
  'rollout.retry_waiting': 'Повтор уже запросил кто-то другой, а этому ключу он не виден. Обратитесь к оператору.',
  'rollout.not_found/one_machine': 'Эта карточка для одной машины, поэтому раскатки у неё нет.',
  'rollout.not_found': 'Такой раскатки нет. Проверьте её id.',
  'service.unavailable/not_registered': 'Машина ещё не зарегистрирована. Повторите попытку.',
  'service.unavailable/hung_up': 'Агент отключился.',
  'request.invalid/hello':
    'Соединение начинается с Hello, а instance_id в нём не длиннее {limit} {limit|символа|символов|символов}.',
  'request.too_large/hello': 'В Hello перечисляют по id не больше {limit} {limit|выполнения|выполнений|выполнений}.',
  'service.unavailable/link_ended': 'Соединение закрыто.',
  'service.link_stalled': 'Агент не читает то, что ему отправляют.',
  'service.timeout/agent': 'Агент молчал {secs} с.',
  'service.link_replaced': 'Это соединение заменено другим. Подключитесь заново.',
  'request.too_large/result':
    'Вывод результата — не больше {pieces} {pieces|части|частей|частей} по {bytes} {bytes|байту|байта|байт}.',
  'machine.name_taken': 'Имя {name} уже занято другой машиной. Выберите другое.',
  'machine.not_found/named': 'Машины «{machine}» нет. Имена машин есть в разделе «Машины».',
  'machine.revoked': 'Машина {machine} отозвана. Подключите её заново с новым токеном.',
  'machine.offline': 'Машина {machine} офлайн ({seen}), поэтому ничего не выполнено. Проверьте её агента.',
  'machine.reads_only': 'Владелец машины {machine} разрешил на ней только чтение.',
  'label.invalid/empty_selector': 'В селекторе нет ни одной метки. Напишите, например, role=web или * для всех машин.',
  'machine.not_found/selector': 'Под {selector} не подходит ни одна машина. Метки есть в разделе «Машины».',
  'fleet.too_large': 'Под {selector} подходит больше {limit} {limit|машины|машин|машин}. Добавьте ещё одну метку.',
  'request.invalid/no_task': 'Нужен task_id: воркер действует только в рамках задачи.',
  'machine.last_seen': 'последний раз на связи {time}',
  'machine.never_seen': 'ещё ни разу не подключалась',
};
