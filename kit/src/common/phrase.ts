import { type Phrase, type PhraseArguments, type PhraseMaker, phraseMaker, verbatim } from '@nythronix/policy/phrase';
import { ENGLISH } from './phrases/english.ts';

export { PhrasedError } from '@nythronix/policy/phrase';
export { type Phrase, verbatim };

export type PhraseKey = keyof typeof ENGLISH;
export type KeyAndValues<Key extends PhraseKey> = PhraseArguments<typeof ENGLISH, Key>;

/** A sentence for a person, which each client words in its own language. Its `text` is the English. */
export const phrase: PhraseMaker<typeof ENGLISH> = phraseMaker(ENGLISH);

/** The sentences one after another, leaving out those that are missing or empty. */
export function sentences(...given: (Phrase | undefined)[]): Phrase {
  const each = given.flatMap((said) => (said?.text ? said : []));
  return each.length > 1 ? phrase('sentences', { each }) : (each[0] ?? verbatim(''));
}

/** A message's phrase, or else the English field beside it, which is all that an older record or sender has. */
export function phraseOr(said: Phrase | undefined, text = ''): Phrase {
  return said ? { ...said, text } : verbatim(text);
}

/** For a field that has nothing to say. */
export const SILENCE: Phrase = verbatim('');

/** A `problem` and its `problem_phrase`, as messages carry them. */
export function problemFields(problem: Phrase): { problem: string; problemPhrase: Phrase | undefined } {
  return { problem: problem.text, problemPhrase: problem.key ? problem : undefined };
}

export function reasonFields(reason: Phrase): { reason: string; reasonPhrase: Phrase } {
  return { reason: reason.text, reasonPhrase: reason };
}

const MAX_REPORTED_LENGTH = 8192;

/** As `phraseOr`, for what an agent or a worker reports: a phrase that is too large to store gives way to its text. */
export function boundedPhrase(said: Phrase | undefined, text: string): Phrase {
  return phraseOr(JSON.stringify(said ?? '').length <= MAX_REPORTED_LENGTH ? said : undefined, text);
}
