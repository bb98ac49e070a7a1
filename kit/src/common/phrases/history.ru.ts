import type { Translation } from '@nythronix/policy/phrase';
import type { HISTORY } from './history.ts';

export const HISTORY_RU: Translation<typeof HISTORY> = {
  'request.invalid/empty_period': 'Начало периода должно быть раньше его конца и раньше текущего момента.',
  'request.invalid/metrics_expired': 'Агент хранит метрики 48 часов, а этот период старше.',
  'history.no_answer': 'Агент на {machine} не закончил ответ. Повторите запрос или выберите период короче.',
  'history.not_asked':
    'Показаны только одобренные изменения. Для журналов самой машины нужно право на чтение: роль оператора или ключ с областью exec.',
  'history.denied': '{source}: агенту доступно не всё ({detail}). Установите его с --inspect, чтобы видеть больше.',
  'history.missing': '{source}: машина не ведёт такого журнала ({detail}).',
  'history.policy': '{source}: политика не разрешает {detail} читать это без одобрения.',
  'history.failed': '{source}: прочитать не удалось ({detail}).',
  'history.too_many': '{source}: записей слишком много, поэтому всё до {detail} пропущено.',
  'history.begins': '{source}: до {detail} ничего не известно.',
  'history.source.packages': 'Пакеты',
  'history.source.units': 'Юниты',
  'history.source.oom': 'Завершения по OOM',
  'history.source.ssh': 'Входы по SSH',
  'history.source.logins': 'Входы и прежние загрузки',
  'history.source.files': 'Файлы в /etc',
  'history.source.journal': 'Юниты, завершения по OOM и входы по SSH',
  'history.source.changes': 'Одобренные изменения',
  'history.source.records': 'События из журналов машин',
};
