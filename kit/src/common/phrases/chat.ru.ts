import type { Translation } from '@nythronix/policy/phrase';
import type { CHAT } from './chat.ts';

export const CHAT_RU: Translation<typeof CHAT> = {
  'worker.not_member': 'В канале {channel} нет воркера «{worker}».',
  'channel.full': 'В канал помещается {limit} {limit|воркер|воркера|воркеров}. Сначала уберите одного.',
  'request.invalid/two_cursors': 'Укажите либо before_sequence, либо after_sequence.',
  'auth.forbidden/run_scope': 'Для /run нужен ключ с областью доступа exec.',
  'request.invalid/empty_run': 'После /run нужна команда, например: /run @web-1 df -h',
  'channel.archived': 'Канал {channel} в архиве. Сначала восстановите его.',
  'channel.cursor_ahead': 'Канал заканчивается на записи {end}, раньше курсора {cursor}. Загрузите его заново.',
  'task.not_live': '{why} Больше ничего не делайте по этой задаче.',
  'task.step_gap': 'Следующий шаг — {next}, а не {given}.',
  'task.too_many_steps': 'В задаче не больше {limit} {limit|шага|шагов|шагов}. Завершите её.',
  'channel.not_found': 'Канала «{name}» нет. Проверьте название.',
  'channel.name_taken': 'Канал «{name}» уже есть. Выберите другое название.',
  'request.invalid/name_empty': 'Название не может быть пустым.',
  'request.invalid/name_long': 'Название не может быть длиннее {limit} {limit|байта|байт|байт}.',
  'request.invalid/name_start': 'Название не может начинаться с # или @.',
  'request.invalid/name_invisible': 'В названии не может быть невидимых символов.',
  'request.invalid/name_like_id': 'Название не должно быть похоже на id.',
  'not_live.worker_stopped': 'Воркер остановлен.',
  'not_live.newer_copy': 'Работу приняла более новая копия воркера.',
  'not_live.no_task': 'У воркера нет такой задачи.',
  'not_live.task_stopped': 'Задача остановлена.',
  'not_live.not_running': 'Задача не выполняется.',
  'not_live.left_channel': 'Воркера убрали из канала.',
};
