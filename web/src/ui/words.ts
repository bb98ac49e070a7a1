import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  changedMeanwhile: [
    (label: string) => `Someone else changed “${label}” while you were editing it:`,
    (label: string) => `Пока вы редактировали, кто-то изменил поле «${label}»:`,
  ],
  chooseFirst: [
    'So nothing was saved. Choose a value, and save again.',
    'Поэтому ничего не сохранено. Выберите значение и сохраните снова.',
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

export const suspicionWords = defineWords({
  direction: ['changes the direction of text', 'меняет направление текста'],
  control: ['control character', 'управляющий символ'],
  invisible: ['invisible character', 'невидимый символ'],
  space: [
    'looks like a space or a line break, but is not one',
    'похож на пробел или перенос строки, но это другой символ',
  ],
  punctuation: ['looks like ASCII punctuation', 'похож на знак препинания из ASCII'],
  ascii: ['looks like an ASCII character', 'похож на символ ASCII'],
  latin: ['looks like a Latin letter', 'похож на латинскую букву'],
  combining: ['combines with the letter before it', 'сливается с предыдущей буквой'],
});
