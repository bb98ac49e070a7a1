// The terms under which a text is indexed, and by which a query looks for it.
import { stemmer as englishStem } from '@orama/stemmers/english';
import { stemmer as russianStem } from '@orama/stemmers/russian';

const MAX_WORD_LENGTH = 40;
const MIN_PREFIX_LENGTH = 4;
const MAX_QUERY_WORDS = 32;
const MAX_CACHED_WORDS = 20_000;
/** Scripts that put no spaces between words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const WORD = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{N}]){1,${MAX_WORD_LENGTH}}`, 'gu');

/** Stemming takes most of the time of indexing, and words repeat. */
const knownForms = new Map<string, string[]>();

/** One way to spell a word of a query. */
export interface Form {
  term: string;
  isPrefix: boolean;
}

/** A field keeps these terms apart from those of the main text. It is one character that no word holds. */
export function termsOf(text: string, field = ''): string[] {
  const words = wordsOf(text, (letters) => [...letters, ...pairsOf(letters)]);
  return [...new Set(words.flatMap(formsOf))].map((form) => field + form);
}

/** For each word of the query, its forms. A record holds the word if it holds any of them. */
export function queryWordsOf(query: string, field = ''): Form[][] {
  return wordsOf(query, (letters) => (letters.length > 1 ? pairsOf(letters) : letters))
    .slice(0, MAX_QUERY_WORDS)
    .map((word) => formsOf(word).map((form) => ({ term: field + form, isPrefix: form.length >= MIN_PREFIX_LENGTH })));
}

function wordsOf(text: string, splitUnspaced: (letters: string[]) => string[]): string[] {
  const folded = text.normalize('NFKC').toLowerCase().replaceAll('ё', 'е');
  const matches = [...folded.matchAll(WORD)];
  return [...new Set(matches.flatMap(([word, unspaced]) => (unspaced ? splitUnspaced(Array.from(word)) : word)))];
}

function pairsOf(letters: string[]): string[] {
  return letters.slice(1).map((letter, index) => letters[index]! + letter);
}

/** The word is kept beside its stem, because a stemmer can cut a bare form shorter than its inflections. */
function formsOf(word: string): string[] {
  let forms = knownForms.get(word);
  if (!forms) {
    forms = [...new Set([...stemsOf(word), word])].filter(Boolean);
    if (knownForms.size >= MAX_CACHED_WORDS) knownForms.clear();
    knownForms.set(word, forms);
  }
  return forms;
}

function stemsOf(word: string): string[] {
  if (!/\p{Script=Cyrillic}/u.test(word)) return [englishStem(word)];
  const stem = russianStem(word);
  // A bare form can look as if it had an ending, as «писем» does.
  return [stem, withoutFleetingVowel(stem), withoutFleetingVowel(word)];
}

/** Snowball leaves «узел» apart from «узлы», «ошибок» from «ошибка», and «настроек» from «настройка». */
function withoutFleetingVowel(stem: string): string {
  return stem.replace(/(?<=[аеиоуя])е([кц])$/u, 'й$1').replace(/(?<=[^аеиоуыэюя])[еоь]([бвклмнртц])$/u, '$1');
}
