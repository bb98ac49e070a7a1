// An organization's read rule with slots and optional parts: `ctl queue show <name> [--json] [-n <number>]`.
import { quoted } from './objection.ts';
import type { Phrase } from './phrase.ts';
import { probeReason } from './probes/reasons.ts';

/** No slot takes a word that starts with a dash, so none can carry an option. */
const SLOTS: Record<string, { form: string; example: string }> = {
  number: { form: '\\d{1,18}', example: '1' },
  duration: { form: '\\d{1,9}(?:ms|[smhdw])?', example: '1s' },
  name: { form: '\\w[\\w.@:-]{0,254}', example: 'name' },
  file: { form: '[\\w./][\\w./@:+-]{0,4095}', example: '/var/log/example.log' },
};

const TOKEN = /\[|\]|(?:'[^']*'|"[^"$`\\]*"|<[^<>\s]*>|[^\s'"<>[\]|&;$`\\(){}*?~#])+|\S/g;
const PIECE = /'([^']*)'|"([^"]*)"|<([^<>]*)>|([^'"<]+)/g;

interface Word {
  form: RegExp;
  example: string;
  isOption: boolean;
  /** It has no slot, or only choices. */
  isFixed: boolean;
  hasSlot: boolean;
}

/** An option with its value, or an operand. */
interface Item {
  words: Word[];
  isOptional: boolean;
  repeats: boolean;
}

/** A fixed word, such as a sub-command, and what may follow it. An option may mean something else past the next one. */
interface Section {
  head: Word;
  options: Item[];
  operands: Item[];
}

export interface ReadPattern {
  sections: Section[];
  /** A command that it matches, with every optional part. */
  example: string[];
}

class Malformed extends Error {
  readonly phrase: Phrase;

  constructor(phrase: Phrase) {
    super(phrase.text);
    this.phrase = phrase;
  }
}

const malformed = (word: string): Malformed => new Malformed(probeReason('pattern.malformed', { word: quoted(word) }));
const escaped = (text: string): string => text.replace(/[^\w\s]/g, '\\$&');

/** Whether the text is meant as a pattern. Exact words never hold these signs outside quotes. */
export function isPattern(text: string): boolean {
  return /<[^<>\s]+>|\s\[\s*[-<]/.test(text.replace(/\\.|'[^']*'|"(\\.|[^"\\])*"/g, ''));
}

/** Whether a word of a pattern's example stands for a slot. */
export function isSlotExample(word: string): boolean {
  return Object.values(SLOTS).some(({ example }) => example === word);
}

/** The pattern, or what is wrong with it. */
export function parsePattern(text: string): ReadPattern | Phrase {
  try {
    const items = itemsOf(text.match(TOKEN) ?? []);
    return { sections: sectionsOf(items), example: items.flatMap(({ words }) => words.map(({ example }) => example)) };
  } catch (error) {
    if (error instanceof Malformed) return error.phrase;
    throw error;
  }
}

function wordOf(token: string): Word {
  if (/^['"<>[\]|&;$`\\(){}*?~#]$/.test(token)) throw malformed(token);
  const word = { example: '', isOption: /^['"]?-/.test(token), isFixed: true, hasSlot: false };
  let form = '';
  for (const [, single, double, slot, bare] of token.matchAll(PIECE)) {
    if (slot === undefined) {
      form += escaped(single ?? double ?? bare!);
      word.example += single ?? double ?? bare!;
      continue;
    }
    // Two open slots in one word could split it in many ways.
    if (!word.isFixed) throw malformed(token);
    word.hasSlot = true;
    if (/^\w[\w.:/-]*(\|\w[\w.:/-]*)+$/.test(slot)) {
      form += `(?:${slot.split('|').map(escaped).join('|')})`;
      word.example += slot.split('|')[0]!;
    } else if (Object.hasOwn(SLOTS, slot.toLowerCase())) {
      const name = slot.toLowerCase();
      // A file is checked by its whole path.
      if (name === 'file' && !/^(-[\w-]+=)?<file>$/i.test(token)) throw malformed(token);
      form += name === 'file' ? `(${SLOTS[name]!.form})` : SLOTS[name]!.form;
      word.example += SLOTS[name]!.example;
      word.isFixed = false;
    } else {
      const valid = Object.keys(SLOTS).map((name) => `\`<${name}>\``);
      throw new Malformed(probeReason('pattern.unknown_slot', { slot: quoted(`<${slot}>`), valid: valid.join(', ') }));
    }
  }
  return { ...word, form: new RegExp(`^${form}$`) };
}

function itemsOf(tokens: string[]): Item[] {
  const items: Item[] = [];
  while (tokens.length > 0) {
    const isOptional = tokens[0] === '[';
    if (isOptional && !tokens.includes(']')) throw malformed('[');
    const takesValue = /^-[^=]*$/.test(tokens[0]!) && tokens[0] !== '--' && tokens[1]?.startsWith('<');
    const own = isOptional
      ? tokens.splice(0, tokens.indexOf(']') + 1).slice(1, -1)
      : tokens.splice(0, takesValue ? 2 : 1);
    const repeats = own.at(-1)?.endsWith('>...') ?? false;
    const words = own.map((token) => wordOf(token.replace(/>\.\.\.$/, '>')));
    const [first, value] = words;
    const fits = first?.isOption
      ? words.length <= 2 && !value?.isOption
      : words.length === 1 && (first!.hasSlot || !isOptional);
    if (!fits) throw malformed(`[${own.join(' ')}]`);
    items.push({ words, isOptional, repeats });
  }
  return items;
}

function sectionsOf(items: Item[]): Section[] {
  const sections: Section[] = [];
  const isHead = (item?: Item): boolean =>
    item !== undefined && !item.isOptional && !item.repeats && item.words[0]!.isFixed && !item.words[0]!.isOption;
  for (const [index, item] of items.entries()) {
    const [word, value] = item.words as [Word, Word?];
    const section = sections.at(-1);
    if (!section && (!isHead(item) || word.hasSlot)) throw malformed(word.example);
    // The fixed word after a bare option may be its value, so the two stay together.
    const staysInPlace =
      word.isOption &&
      !value &&
      !item.isOptional &&
      (word.example === '--' || (!word.example.includes('=') && isHead(items[index + 1])));
    if (!section || isHead(item) || staysInPlace) sections.push({ head: word, options: [], operands: [] });
    else (word.isOption ? section.options : section.operands).push(item);
  }
  return sections;
}

/** The files that the command names in `<file>` slots, or undefined if the pattern does not match it. */
export function matchPattern({ sections }: ReadPattern, argv: readonly string[]): string[] | undefined {
  const files: string[] = [];
  let position = 0;
  const take = (words: Word[], given = argv.slice(position, position + words.length)): boolean => {
    const matches = words.map(({ form }, index) => (given[index] === undefined ? null : form.exec(given[index])));
    if (matches.includes(null)) return false;
    files.push(...matches.flatMap((match) => match?.[1] ?? []));
    return true;
  };
  const advance = ({ words }: Pick<Item, 'words'>): boolean => {
    const attached = words.length === 2 ? /^(--[^=]+)=(.*)$/s.exec(argv[position] ?? '') : null;
    if (!take(words, attached?.slice(1))) return false;
    position += attached ? 1 : words.length;
    return true;
  };

  for (const [index, { head, options, operands }] of sections.entries()) {
    if (!advance({ words: [head] })) return undefined;
    const seen = new Set<Item>();
    const isOpen = (item: Item): boolean => item.repeats || !seen.has(item);
    const isWhole = (): boolean => [...options, ...operands].every((item) => item.isOptional || seen.has(item));
    while (position < argv.length && !(isWhole() && sections[index + 1]?.head.form.test(argv[position]!))) {
      const operand = operands.find(isOpen);
      const item = [...options.filter(isOpen), ...(operand ? [operand] : [])].find(advance);
      if (!item) return undefined;
      seen.add(item);
    }
    if (!isWhole()) return undefined;
  }
  return files;
}
