import { stopwords as english } from '@orama/stopwords/english';
import { stopwords as russian } from '@orama/stopwords/russian';

/** Filler elsewhere, and telling on call. «Том» is a volume. */
const TELLING = ['up', 'down', 'out', 'off', 'том'];
const FILLER = new Set([...english, ...russian].filter((word) => !TELLING.includes(word)));

/** Models ask whole questions, and their small words would match most of a history. A query of only those is kept. */
export function keyWordsOf(query: string): string {
  const isFiller = (word: string): boolean =>
    FILLER.has(
      word
        .toLowerCase()
        .replaceAll('ё', 'е')
        .replaceAll('’', "'")
        .replaceAll(/[?!.,:;"«»()]/g, ''),
    );
  const words = query.trim().split(/\s+/);
  return words.filter((word) => !isFiller(word)).join(' ') || query;
}
