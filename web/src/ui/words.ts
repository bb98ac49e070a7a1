import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  changedMeanwhile: [
    (label: string) => `Someone else changed “${label}” while you were editing it:`,
    (label: string) => `Пока вы редактировали, кто-то изменил поле «${label}»:`,
  ],
  keepMine: ['Keep mine', 'Оставить моё'],
  takeTheirs: ['Take theirs', 'Принять чужое'],
  empty: ['(empty)', '(пусто)'],
  wholeNumber: [
    (min: string, max: string) => `Give a whole number from ${min} to ${max}.`,
    (min: string, max: string) => `Нужно целое число от ${min} до ${max}.`,
  ],
  number: [
    (min: string, max: string) => `Give a number from ${min} to ${max}.`,
    (min: string, max: string) => `Нужно число от ${min} до ${max}.`,
  ],
});
