import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  newWorker: ['New worker', 'Новый воркер'],
  worker: ['Worker', 'Воркер'],
  noWorkers: ['No workers yet', 'Воркеров пока нет'],
  noWorkersHint: [
    'A worker is an AI member of channels. It investigates on your machines, and asks before it changes anything.',
    'Воркер — ИИ-участник каналов. Он разбирается в проблемах на ваших машинах и спрашивает, прежде чем что-то менять.',
  ],
  name: ['name', 'имя'],
  nameHint: ['People call it by @name.', 'К нему обращаются через @имя.'],
  skills: ['skills', 'скилы'],
  noSkills: ['No preset', 'Без пресета'],
  zone: ['zone of responsibility', 'зона ответственности'],
  zonePlaceholder: ['The PostgreSQL cluster and its backups', 'Кластер PostgreSQL и его бэкапы'],
  memoryScope: ['memory', 'память'],
  memoryScopeHint: ['It cannot be changed later.', 'Потом изменить нельзя.'],
  selector: ['machines', 'машины'],
  selectorHint: ['Labels such as role=db. Empty: all.', 'Метки вида role=db. Пусто — все.'],
  dailyCap: ['daily token cap', 'лимит токенов в день'],
  dailyCapHint: ['Empty: no cap.', 'Пусто — без лимита.'],
  model: ['model', 'модель'],
  noModel: ['No model', 'Нет модели'],
  channels: ['channels', 'каналы'],
  beating: ['Arriving now', 'Поступает'],
  heartbeat: ['last heartbeat', 'последний сигнал'],
  start: ['Start', 'Запустить'],
  stop: ['Stop', 'Остановить'],
  desired: ['desired', 'желаемое'],
  observed: ['observed', 'фактическое'],
  awaitsSupervisor: ['The supervisor has yet to act.', 'Ожидает супервизора.'],
  supervisorSilent: [
    'No supervisor is polling, so workers are neither started nor stopped. Check that it runs on the server.',
    'Супервизор не выходит на связь, поэтому воркеры не запускаются и не останавливаются. Проверьте его на сервере.',
  ],
  tokenUse: ['Token use', 'Расход токенов'],
  tokenUseHint: [
    (total: string) => `${total} in the last 30 days, by UTC day.`,
    (total: string) => `${total} за последние 30 дней, по дням UTC.`,
  ],
  prompt: ['Prompt', 'Запрос'],
  cached: ['From cache', 'Из кэша'],
  completion: ['Answer', 'Ответ'],
  summaries: ['Notebook and summaries', 'Блокнот и сводки'],
  summariesHint: ['Older notes and messages, folded by the worker.', 'Старые заметки и сообщения, свёрнутые воркером.'],
  noSummaries: ['Nothing has been folded yet.', 'Сводок пока нет.'],
  notebook: ['Notebook', 'Блокнот'],
  channelSummary: ['Channel summary', 'Сводка канала'],
  notes: ['Notes', 'Заметки'],
  note: ['Note', 'Заметка'],
  notesHint: [
    'What the worker wrote down. A correction replaces a note in its prompt, and both are kept.',
    'Что записал воркер. Исправление заменяет заметку в его промпте; хранятся обе.',
  ],
  noNotes: ['No notes yet.', 'Заметок пока нет.'],
  correct: ['Correct', 'Исправить'],
  superseded: ['corrected', 'исправлена'],
});

export const memoryScopeWords = defineWords({
  MEMORY_SCOPE_WORKER: ["Shared: across all the worker's channels", 'Общая — по всем каналам воркера'],
  MEMORY_SCOPE_CHANNEL: ['Isolated: per channel', 'Изолированная — по каждому каналу'],
});

export const stateWords = defineWords({
  DESIRED_STATE_RUNNING: ['running', 'запущен'],
  DESIRED_STATE_STOPPED: ['stopped', 'остановлен'],
  OBSERVED_STATE_UNSPECIFIED: ['not seen yet', 'нет данных'],
  OBSERVED_STATE_STARTING: ['starting', 'запускается'],
  OBSERVED_STATE_RUNNING: ['running', 'запущен'],
  OBSERVED_STATE_STOPPED: ['stopped', 'остановлен'],
  OBSERVED_STATE_FAILING: ['failing', 'сбоит'],
});
