// MySQL's FULLTEXT does not stem, skips short and common words, and knows no tenants. So it is given terms, not text:
// each word's stem behind a tag of its scope.
import { stemmer as englishStem } from '@orama/stemmers/english';
import { stemmer as russianStem } from '@orama/stemmers/russian';
import { digestOf } from '../client/ids.ts';

/** FULLTEXT drops a term of more than 84 characters. */
const MAX_WORD_LENGTH = 40;
const MIN_PREFIX_LENGTH = 4;
const MAX_QUERY_WORDS = 32;

/** What to store in a FULLTEXT column. The scope, such as an organization's id, keeps a search off others' rows. */
export function indexedTerms(scope: string, text: string): string {
  const tag = tagOf(scope);
  return [...new Set(wordsOf(text).flatMap(formsOf))].map((form) => tag + form).join(' ');
}

/** For `AGAINST (? IN BOOLEAN MODE)`, or undefined if the query has no words. It is no substitute for a WHERE. */
export function searchQuery(scope: string, query: string, match: 'all' | 'any'): string | undefined {
  const tag = tagOf(scope);
  const groups = wordsOf(query)
    .slice(0, MAX_QUERY_WORDS)
    .map((word) => formsOf(word).map((form) => tag + form + (form.length >= MIN_PREFIX_LENGTH ? '*' : '')))
    .map((terms) => `${match === 'all' ? '+' : ''}(${terms.join(' ')})`);
  return groups.join(' ') || undefined;
}

function tagOf(scope: string): string {
  return digestOf(scope).slice(0, 6);
}

function wordsOf(text: string): string[] {
  const folded = text.normalize('NFKC').toLowerCase().replaceAll('ё', 'е');
  return [...new Set(folded.match(new RegExp(`[\\p{L}\\p{N}]{1,${MAX_WORD_LENGTH}}`, 'gu')))];
}

/** The word is kept beside its stem, because a stemmer can cut a bare form shorter than its inflections. */
function formsOf(word: string): string[] {
  const stem = /\p{Script=Cyrillic}/u.test(word) ? withoutFleetingVowel(russianStem(word)) : englishStem(word);
  return stem === word || stem === '' ? [word] : [stem, word];
}

/** Snowball leaves «ошибок» apart from «ошибка». */
function withoutFleetingVowel(stem: string): string {
  return stem.replace(/(?<=.{3})[ое]([кц])$/u, '$1');
}
