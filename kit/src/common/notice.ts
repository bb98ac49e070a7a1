import type { Notice } from '@nythronix/proto/chat';
import { type KeyAndValues, type Phrase, phrase, type PhraseKey } from './phrase.ts';

const PREFIX = 'notice.';

/** What the product itself says in a channel, as the fields of a message. */
export function notice<Key extends PhraseKey & `${typeof PREFIX}${string}`>(
  ...given: KeyAndValues<Key>
): { text: string; notice: Notice } {
  const { key, values, parts, text } = phrase<Key>(...given);
  return { text, notice: { code: key.slice(PREFIX.length), values, parts } };
}

export function phraseOfNotice({ code, values, parts }: Notice, text: string): Phrase {
  return { key: PREFIX + code, values, parts, name: '', text };
}
