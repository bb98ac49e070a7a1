import type { Translation } from '@nythronix/policy/phrase';
import type { WORKERS } from './workers.ts';

export const WORKERS_RU: Translation<typeof WORKERS> = {
  'worker.stopped': 'Воркер {worker} остановлен. Запустите его в разделе «Воркеры».',
  'worker.offline': 'Воркер {worker} офлайн. Запустите его и проверьте снова.',
  'worker.no_model': 'У воркера {worker} нет модели. Задайте её супервизору.',
  'preset.in_use': 'Пресетом {preset} пользуется {worker}. Сначала выберите ему другой.',
  'preset.built_in': 'Встроенный пресет нельзя изменить. Сохраните копию под другим названием.',
  'preset.too_many': 'В организации не больше {limit} {limit|пресета|пресетов|пресетов}. Сначала удалите один.',
  'worker.stale_epoch': 'У воркера {worker} уже эпоха {epoch}. Запросите список воркеров заново.',
  'worker.stopped/no_credential': 'Воркер {worker} остановлен и не получит учётных данных, пока его не запустят.',
  'worker.daily_cap':
    '{worker} сегодня израсходовал {spent} {spent|токен|токена|токенов} при дневном лимите {cap}. Счёт обнуляется в 00:00 UTC, а администратор может поднять лимит в разделе «Воркеры».',
  'worker.stale_epoch/old_copy': 'У воркера уже новая эпоха, поэтому эта копия должна завершиться.',
  'auth.forbidden/worker_limits': 'Машины и дневной лимит воркера меняет только администратор. Обратитесь к нему.',
  'worker.not_found': 'Воркера «{name}» нет. Проверьте название.',
  'worker.name_taken': 'Воркер «{name}» уже есть. Выберите другое название.',
  'preset.not_found': 'Пресета «{name}» нет. Проверьте название.',
  'preset.name_taken': 'Пресет «{name}» уже есть. Выберите другое название.',
  'model.gave_up': '{failure} Сделано попыток: {count}.',
  'model.broke_off': 'Ответ модели оборвался, или LITELLM_BASE_URL указывает на сервер, несовместимый с OpenAI.',
  'model.silent': 'Модель молчала {secs} с. Если она медленная, увеличьте idle_timeout_secs в профиле LLM.',
  'model.check_key': 'Проверьте LITELLM_API_KEY или api_key в профиле LLM.',
  'model.check_credit': 'Проверьте баланс у провайдера.',
  'model.check_access': 'Проверьте, разрешена ли этому ключу эта модель.',
  'model.check_address': 'Проверьте LITELLM_MODEL и LITELLM_BASE_URL, который обычно кончается на /v1.',
  'model.overflow': 'Запрос не помещается в модель ({detail}). Укажите размер её окна в context_tokens в профиле LLM.',
  'model.unreachable': 'Сервер модели недоступен ({detail}). Проверьте LITELLM_BASE_URL.',
  'model.reply_failed': 'Модель не смогла ответить ({detail}).',
  'model.answered': 'Сервер модели ответил: {detail}',
  'skill.missing': 'Работаю без MCP-сервера «{name}»: {cause}',
};
