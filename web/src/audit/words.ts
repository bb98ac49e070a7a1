import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  time: ['Time', 'Время'],
  action: ['Action', 'Действие'],
  actor: ['Who', 'Кто'],
  what: ['What', 'Что'],
  since: ['From', 'С'],
  until: ['To', 'По'],
  noEvents: ['No events match', 'Подходящих событий нет'],
  noEventsHint: [
    'Every command, decision and change of settings is recorded here.',
    'Здесь записывается каждая команда, решение и изменение настроек.',
  ],
  export: ['Export', 'Экспорт'],
  checkpoint: ['Signed checkpoint', 'Подписанная контрольная точка'],
  verifying: ['Checking the chain…', 'Проверяем цепочку…'],
  whole: [
    (count: string) => `The chain is whole. Events checked: ${count}.`,
    (count: string) => `Цепочка цела. Проверено событий: ${count}.`,
  ],
  broken: [
    (sequence: number) => `The chain is broken at event ${sequence}.`,
    (sequence: number) => `Цепочка нарушена на событии ${sequence}.`,
  ],
  verifyAgain: ['Check again', 'Проверить снова'],
  event: [(sequence: number) => `Event ${sequence}`, (sequence: number) => `Событие ${sequence}`],
  subject: ['Subject', 'Объект'],
  hash: ['Hash', 'Хеш'],
  previousHash: ['Previous hash', 'Предыдущий хеш'],
  openCard: ['Open the card', 'Открыть карточку'],
});
