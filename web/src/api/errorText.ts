import { messageOf, NyxError } from '@nythronix/kit/errors';
import { defineWords } from '../i18n/defineWords.ts';
import { wordFor } from '../i18n/wordFor.ts';

/** The server writes English. Where its sentence says more than a fixed one could, English is left undefined. */
const errorWords = defineWords({
  'service.unavailable': ['The server is not answering. Try again.', 'Сервер не отвечает. Попробуйте ещё раз.'],
  'request.rate_limited': [undefined, 'Слишком много попыток. Подождите немного и повторите.'],
  'request.too_large': [undefined, 'Запрос слишком велик. Сократите его.'],
  'approval.already_decided': [undefined, 'По этой карточке уже принято решение.'],
  'approval.expired': [undefined, 'Срок карточки истёк. Запросите подтверждение заново.'],
  'approval.forbidden_category': [undefined, 'У вас нет категорий, нужных для этой команды.'],
  'approval.required': [undefined, 'Для этой команды нужно подтверждение.'],
});

export function errorText(error: unknown): string {
  return error instanceof NyxError ? codedText(error.code, error.message) : messageOf(error);
}

export function codedText(code: string, serverText: string): string {
  return wordFor(errorWords, code) ?? serverText;
}
