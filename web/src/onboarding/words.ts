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
