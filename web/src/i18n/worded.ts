import { RUSSIAN } from '@nythronix/kit/common/phrases/russian';
import { type Phrase, translate } from '@nythronix/policy/phrase';
import { language } from './language.ts';

/** What the server said, in the reader's language. `text` is the English field beside it, which old records have alone. */
export function worded(phrase: Phrase | undefined, text = phrase?.text ?? ''): string {
  return phrase && language === 'ru' ? translate({ ...phrase, text }, RUSSIAN, language) : text;
}
