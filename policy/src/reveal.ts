/** What a character does, or what it passes for. */
export type Suspicion =
  'direction' | 'control' | 'invisible' | 'space' | 'punctuation' | 'ascii' | 'latin' | 'combining';

export interface RevealedPiece {
  /** The original text: the pieces, joined, are the input. */
  text: string;
  /** Why this one character should be shown as an escape. */
  suspicious?: Suspicion;
}

const MISLEADING_KINDS: [RegExp, Suspicion][] = [
  [/\p{Bidi_Control}/u, 'direction'],
  [/\p{Cc}/u, 'control'],
  [/[\p{C}\p{Default_Ignorable_Code_Point}\u2800]/u, 'invisible'],
  [/\p{Z}/u, 'space'],
  [
    /[\u00b4\u01c0\u02b9-\u02bc\u2010-\u2015\u2018-\u201f\u2032\u2033\u2044\u2212\u2215-\u2217\u2223\u2236\u2502\u2571\u29f8\ua789]/u,
    'punctuation',
  ],
];

/** Cyrillic, Greek, Armenian and phonetic letters that most fonts draw like Latin ones. */
const LATIN_TWINS = /[аеорсухіјѕԁһԛԝӏАВЕКМНОРСТХУІЈЅοινρυϲΑΒΕΖΗΙΚΜΝΟΡΤΥΧօսոıɑɡ]/u;
const ASCII_LETTER = /[A-Za-z]/;
const PLAIN_ASCII = /^[\t\n -~]*$/;
/** Words joined by single dashes or underscores. A space would make one an argument of its own. */
const NAMES_AND_SINGLES = /[\p{L}\p{M}]+(?:[-_][\p{L}\p{M}]+)*|[^]/gu;
const WORDS_AND_SINGLES = /[\p{L}\p{M}]+|[^]/gu;
/** What has no shape of its own, but for tabs, line feeds and the marks that hold an emoji together. */
const HIDDEN_IN_PROSE =
  /(?![\t\n]|(?<=\p{Extended_Pictographic})\uFE0F|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D)([\p{C}\p{Default_Ignorable_Code_Point}\u2800\u2028\u2029])/u;

/** Splits text so that each invisible, bidirectional, control or look-alike character is a piece of its own. */
export function reveal(text: string): RevealedPiece[] {
  const pieces: RevealedPiece[] = [];
  const isBesideLatin = ASCII_LETTER.test(text);
  for (const [word, passesForLatin] of wordsOf(text)) {
    for (const character of word) {
      const suspicious = whySuspicious(character, isBesideLatin && passesForLatin);
      const last = pieces.at(-1);
      if (suspicious) pieces.push({ text: character, suspicious });
      else if (last && !last.suspicious) last.text += character;
      else pieces.push({ text: character });
    }
  }
  return pieces;
}

/** As `reveal`, but look-alikes stay: dashes, curly quotes and one-letter Russian words are at home in a sentence. */
export function revealProse(text: string): RevealedPiece[] {
  return text.split(HIDDEN_IN_PROSE).flatMap((part, index) => (index % 2 === 0 ? { text: part } : reveal(part)));
}

/** The text with each suspicious character written as an escape, such as `\u{202E}`. */
export function revealAsText(text: string): string {
  return withEscapes(reveal(text));
}

export function revealProseAsText(text: string): string {
  return withEscapes(revealProse(text));
}

function withEscapes(pieces: RevealedPiece[]): string {
  return pieces.map((piece) => (piece.suspicious ? escapeCharacter(piece.text) : piece.text)).join('');
}

function escapeCharacter(character: string): string {
  return `\\u{${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}}`;
}

/**
 * Each word and each other character, and whether it could pass for Latin. A short Russian word may be all twins, as in
 * `файл-с-отчётом`. It passes for nothing where it is joined to a plainly Russian word and to no Latin one.
 */
function* wordsOf(text: string): Generator<[string, boolean]> {
  for (const [name] of text.matchAll(NAMES_AND_SINGLES)) {
    const words = name.match(WORDS_AND_SINGLES) ?? [];
    const isRussian = (word = ''): boolean => /\p{Script=Cyrillic}/u.test(word) && !couldPassForLatin(word);
    const isRussianName = words.some(isRussian);
    for (const [index, word] of words.entries()) {
      const isAtHome = isRussianName && !ASCII_LETTER.test(words.slice(Math.max(0, index - 2), index + 3).join(''));
      yield [word, !isAtHome && couldPassForLatin(word)];
    }
  }
}

/** An ordinary Russian or Greek word is left alone: it has no Latin letter, and some letter gives it away. */
function couldPassForLatin(word: string): boolean {
  return ASCII_LETTER.test(word) || Array.from(word).every((letter) => LATIN_TWINS.test(letter));
}

function whySuspicious(character: string, passesForLatin: boolean): Suspicion | undefined {
  if (PLAIN_ASCII.test(character)) return undefined;
  const kind = MISLEADING_KINDS.find(([pattern]) => pattern.test(character));
  if (kind) return kind[1];
  if (PLAIN_ASCII.test(character.normalize('NFKC')) && character !== '№') return 'ascii';
  if (passesForLatin && LATIN_TWINS.test(character)) return 'latin';
  if (passesForLatin && /\p{M}/u.test(character)) return 'combining';
  return undefined;
}
