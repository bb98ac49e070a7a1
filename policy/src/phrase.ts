// A wording has gaps: `{name}` takes a value, and `{count|card|cards}` takes the form that fits the number `count`.
// This is in the policy's package because its reasons are phrases, and every other package builds on it.

/** A sentence as a key with values, beside its English text. It has the shape of `common.v1.Phrase`. */
export interface Phrase {
  key: string;
  values: Record<string, string>;
  parts: Phrase[];
  name: string;
  text: string;
}

export type Catalogue = Readonly<Record<string, string>>;

/** The same keys in another language. */
export type Translation<English extends Catalogue> = Record<keyof English, string>;

type Gaps<Wording> = Wording extends `${string}{${infer Gap}}${infer Rest}` ? NameOf<Gap> | Gaps<Rest> : never;
type NameOf<Gap> = Gap extends `${infer Name}|${string}` ? Name : Gap extends '' | `${string} ${string}` ? never : Gap;
type Value = string | number | Phrase | Phrase[];

/** A key of the catalogue, then a value for each gap of its wording. */
export type PhraseArguments<English extends Catalogue, Key extends keyof English> = [
  key: Key,
  ...([Gaps<English[Key]>] extends [never] ? [] : [values: Record<Gaps<English[Key]> & string, Value>]),
];

export type PhraseMaker<English extends Catalogue> = <Key extends keyof English & string>(
  ...given: PhraseArguments<English, Key>
) => Phrase;

export const GAP = /\{(\w+)(?:\|([^{}]*))?\}/g;
export const PLURAL_FORMS = { en: ['one', 'other'], ru: ['one', 'few', 'many'] };
type Language = keyof typeof PLURAL_FORMS;

export function phraseMaker<English extends Catalogue>(english: English): PhraseMaker<English> {
  return (key: string, given: Record<string, Value> = {}) => {
    const phrase: Phrase = { key, values: {}, parts: [], name: '', text: '' };
    for (const [name, value] of Object.entries(given)) {
      const parts = typeof value === 'object' ? [value].flat() : [];
      if (parts.length > 0) phrase.parts.push(...parts.map((part) => ({ ...part, name })));
      else phrase.values[name] = typeof value === 'object' ? '' : String(value);
    }
    phrase.text = fill(english[key] ?? key, phrase, 'en', ({ text }) => text) ?? key;
    return phrase;
  };
}

/** Words that no catalogue has, such as another system's error. Every language shows them as they are. */
export function verbatim(text: string): Phrase {
  return { key: '', values: {}, parts: [], name: '', text };
}

/** The phrase in another language. One from a newer or an older server, which the catalogue does not fit, stays English. */
export function translate(phrase: Phrase, catalogue: Catalogue, language: Language): string {
  const wording = Object.hasOwn(catalogue, phrase.key) ? catalogue[phrase.key] : undefined;
  if (wording === undefined) return phrase.text;
  return fill(wording, phrase, language, (part) => translate(part, catalogue, language)) ?? phrase.text;
}

/** Undefined if the phrase has nothing for one of the gaps. */
function fill(wording: string, phrase: Phrase, language: Language, word: (part: Phrase) => string): string | undefined {
  let isWhole = true;
  const text = wording.replace(GAP, (_, name: string, forms: string | undefined) => {
    const parts = phrase.parts.filter((part) => part.name === name);
    const value = parts.length > 0 ? parts.map(word).join(' ') : phrase.values[name];
    if (value === undefined) isWhole = false;
    return forms === undefined ? (value ?? '') : pluralForm(Number(value), forms.split('|'), language);
  });
  return isWhole ? text : undefined;
}

function pluralForm(count: number, forms: string[], language: Language): string {
  const index = PLURAL_FORMS[language].indexOf(new Intl.PluralRules(language).select(count));
  // A Russian fraction is of none of the three kinds, and takes the second form.
  return forms[index] ?? forms[1] ?? '';
}

/** A failure whose message a person may read in their own language. */
export class PhrasedError extends Error {
  readonly phrase: Phrase;

  constructor(phrase: Phrase, options?: ErrorOptions) {
    super(phrase.text, options);
    this.phrase = phrase;
  }
}
