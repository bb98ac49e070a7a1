import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  evidence: ['Evidence', 'Подтверждения'],
  line: [(line: number) => `line ${line}`, (line: number) => `строка ${line}`],
  output: ['Output', 'Вывод'],
  earlier: ['Show earlier lines', 'Показать строки выше'],
  later: ['Show later lines', 'Показать строки ниже'],
  noSuchLine: [(line: number) => `The output has no line ${line}.`, (line: number) => `В выводе нет строки ${line}.`],
  inChannel: ['Open in the channel', 'Открыть в канале'],
  waitingApproval: ['waiting for approval', 'ждёт одобрения'],
  postmortem: ['Postmortem', 'Разбор'],
  draft: ['Ask for a draft', 'Запросить черновик'],
  redraft: ['Ask for a new draft', 'Запросить новый черновик'],
  download: ['Download as Markdown', 'Скачать в Markdown'],
});
