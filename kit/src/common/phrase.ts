import { type PhraseArguments, type PhraseMaker, phraseMaker } from '@nythronix/policy/phrase';
import { ENGLISH } from './phrases/english.ts';

export { type Phrase, verbatim } from '@nythronix/policy/phrase';

export type PhraseKey = keyof typeof ENGLISH;
export type KeyAndValues<Key extends PhraseKey> = PhraseArguments<typeof ENGLISH, Key>;

/** A sentence for a person, which each client words in its own language. Its `text` is the English. */
export const phrase: PhraseMaker<typeof ENGLISH> = phraseMaker(ENGLISH);
