import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  title: ['Three steps to a first answer', 'Три шага до первого ответа'],
  hide: ['Hide the guide', 'Скрыть подсказки'],
  done: ['done', 'готово'],
  model: ['Connect a model', 'Подключите модель'],
  modelReady: [
    (worker: string, model: string) => `${worker} thinks with ${model}.`,
    (worker: string, model: string) => `${worker} работает на модели ${model}.`,
  ],
  modelProven: [
    (worker: string, model: string) => `${worker} thinks with ${model}. A trial tool call worked.`,
    (worker: string, model: string) => `${worker} работает на модели ${model}. Пробный вызов инструмента удался.`,
  ],
  modelTrying: [
    (worker: string, model: string) => `${worker} is trying a tool call with ${model}…`,
    (worker: string, model: string) => `${worker} пробует вызвать инструмент через ${model}…`,
  ],
  modelFailed: [
    (model: string) => `${model} failed a trial tool call.`,
    (model: string) => `Пробный вызов инструмента через ${model} не удался.`,
  ],
  checkAgain: ['Check again', 'Проверить снова'],
  needsWorker: [
    'Add a worker to this channel and start it. It reports which model it was given.',
    'Добавьте воркера в канал и запустите его. Он сообщит, какую модель получил.',
  ],
  needsProfile: [
    'Set LITELLM_BASE_URL, LITELLM_API_KEY and LITELLM_MODEL on the server, and start it again. Keys never pass through this page; /run works without them.',
    'Задайте на сервере LITELLM_BASE_URL, LITELLM_API_KEY и LITELLM_MODEL и запустите его снова. Ключи не проходят через кабинет; /run работает и без них.',
  ],
  machine: ['Add a machine', 'Добавьте машину'],
  machineReady: [(names: string) => `Online: ${names}.`, (names: string) => `Онлайн: ${names}.`],
  needsMachine: [
    'Paste one line on a Linux machine, and workers can see it.',
    'Вставьте одну строку на Linux-машине, и воркеры её увидят.',
  ],
  question: ['Ask a first question', 'Задайте первый вопрос'],
  questionHint: [
    'Reads run at once. Any change waits for your approval.',
    'Чтение выполняется сразу. Любое изменение ждёт вашего подтверждения.',
  ],
  example: ['How full are the disks?', 'Насколько заполнены диски?'],
});

/** The server's English says more. A provider's own cause is shown as it came. */
export const failureWords = defineWords({
  'model.no_tool_call': [
    undefined,
    'Модель не вызвала инструмент. Выберите модель с поддержкой инструментов и включите её на сервере модели.',
  ],
  'model.timeout': [
    undefined,
    'За две минуты проверка не завершилась. Проверьте сервер модели и перезапустите воркера.',
  ],
  'worker.daily_cap': [undefined, 'Дневной лимит токенов воркера исчерпан.'],
});
