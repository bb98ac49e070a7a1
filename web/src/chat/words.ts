import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  newChannel: ['New channel', 'Новый канал'],
  workerPreset: ['Worker preset', 'Пресет воркера'],
  workerPresetHint: [
    'The channel gets its own worker with these skills.',
    'Канал получит своего воркера с этими скилами.',
  ],
  noWorker: ['No worker', 'Без воркера'],
  noChannels: ['No channels yet', 'Каналов пока нет'],
  noChannelsHint: ['A channel is where people and workers talk.', 'В канале общаются операторы и воркеры.'],
  noSuchChannel: ['There is no such channel', 'Такого канала нет'],
  noSuchChannelHint: ['The link may belong to another organization.', 'Возможно, ссылка из другой организации.'],
  rename: ['Rename', 'Переименовать'],
  archive: ['Archive', 'Архивировать'],
  archiveConsequence: [
    'Its tasks stop and its waiting cards are withdrawn. The history stays, and the channel can be restored.',
    'Задачи остановятся, а ожидающие карточки будут отозваны. История сохранится, канал можно восстановить.',
  ],
  restore: ['Restore', 'Восстановить'],
  isArchived: ['This channel is archived.', 'Этот канал в архиве.'],
  viewerCannotPost: ['A viewer reads, and does not post.', 'Наблюдатель только читает.'],
  addWorker: ['+ add worker', '+ добавить воркера'],
  removeWorker: ['remove from channel', 'убрать из канала'],
  newWorker: ['New worker…', 'Новый воркер…'],
  openWorker: ['Open the worker', 'Открыть воркера'],
  lead: ['Answers when nobody is named', 'Отвечает, если никто не указан'],
  pause: ['Pause', 'Пауза'],
  resume: ['Resume', 'Продолжить'],
  stop: ['Stop task', 'Стоп'],
  restart: ['Restart', 'Рестарт'],
  changeIsRunning: ['An approved change is running', 'Выполняется подтверждённое изменение'],
  stopConsequence: [
    'Stopping kills the command, and may leave the change half done.',
    'Остановка прервёт команду, и изменение может остаться незаконченным.',
  ],
  timeline: ['Messages', 'Сообщения'],
  emptyChannel: [(name: string) => `This is the start of #${name}`, (name: string) => `Это начало канала #${name}`],
  emptyChannelHint: [
    'Ask a worker a question, or type /run and a command. Reads run at once; a change waits for approval.',
    'Задайте вопрос воркеру или введите /run и команду. Чтение выполняется сразу, изменение ждёт подтверждения.',
  ],
  notSent: [
    (channel: string) => `Your message to #${channel} was not sent. It is kept there as a draft.`,
    (channel: string) => `Сообщение в #${channel} не отправлено. Оно осталось там черновиком.`,
  ],
  toLatest: ['To the latest', 'К последним'],
  cardsWait: [(count: number) => `Waiting cards: ${count}`, (count: number) => `Ждут решения: ${count}`],
  message: ['Message', 'Сообщение'],
  placeholder: [(name: string) => `Message #${name}`, (name: string) => `Сообщение в #${name}`],
  send: ['Send', 'Отправить'],
  mentionHint: ['picks a worker', 'выбрать воркера'],
  runHint: ['runs a command', 'выполнить команду'],
  suggestions: ['Suggestions', 'Подсказки'],
  machinesCount: [(count: number) => `machines: ${count}`, (count: number) => `машин: ${count}`],
  searchMessages: ['Search messages', 'Поиск по сообщениям'],
  searchHint: ['Type words to find in any channel.', 'Введите слова для поиска во всех каналах.'],
  nothingFound: ['Nothing found', 'Ничего не найдено'],
  taskEnded: ['Task ended', 'Задача завершена'],
  stoppedBy: [(name: string) => `Task stopped by ${name}`, (name: string) => `Задачу остановил(а) ${name}`],
  noChanges: ['no changes were made', 'изменений не было'],
  changes: [(count: number) => `changes: ${count}`, (count: number) => `изменений: ${count}`],
  tokens: [(count: string) => `${count} tokens`, (count: string) => `токенов: ${count}`],
});

export const memberStatusWords = defineWords({
  MEMBER_STATUS_ONLINE: ['worker online', 'воркер онлайн'],
  MEMBER_STATUS_WORKING: ['worker is working…', 'воркер работает…'],
  MEMBER_STATUS_PAUSED: ['paused', 'на паузе'],
  MEMBER_STATUS_OFFLINE: ['worker offline', 'воркер офлайн'],
});

export const taskStateWords = defineWords({
  TASK_STATE_DONE: ['Task done', 'Задача выполнена'],
  TASK_STATE_FAILED: ['Task failed', 'Задача не удалась'],
  TASK_STATE_STOPPED: ['Task stopped', 'Задача остановлена'],
});

/** So that a key or a webhook can't pass for a person by its name. */
export const authorKindWords = defineWords({
  ACTOR_KIND_WORKER: ['worker', 'воркер'],
  ACTOR_KIND_API_KEY: ['API key', 'API-ключ'],
  ACTOR_KIND_ALERT_HOOK: ['alert', 'алерт'],
  ACTOR_KIND_SCHEDULE: ['schedule', 'расписание'],
});
