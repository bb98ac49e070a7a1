import { RULE_SETS } from './ruleSets.ts';
import { SecretPaths } from './secrets/secretPaths.ts';
import { plainWords } from './shell/plainWords.ts';

/** What an organization adds to the built-in policy. */
export interface Tuning {
  /** Commands that are reads when given with exactly these words. */
  readCommands: string[];
  /** Files and folders that need `secret`: absolute paths, or names that match at any depth. `*` is a wildcard. */
  secretPaths: string[];
  /** A program, and any words that it must be given. No approval lets it run. */
  deniedCommands: string[];
  /** Names from `RULE_SETS`. */
  ruleSets: string[];
}

export interface CompiledTuning {
  secrets: SecretPaths;
  isExactRead(argv: readonly string[]): boolean;
  /** The deny rule that the command meets, if any. */
  denialOf(argv: readonly string[]): string | undefined;
}

/** The commands that count as reads only because the organization says so. */
export function exactReadsOf({ readCommands = [], ruleSets = [] }: Partial<Tuning>): string[] {
  const chosenSets = RULE_SETS.filter(({ name }) => ruleSets.includes(name));
  return [...readCommands, ...chosenSets.flatMap(({ commands }) => commands)];
}

export function compileTuning(tuning: Partial<Tuning> = {}): CompiledTuning {
  const { secretPaths = [], deniedCommands = [] } = tuning;
  const exactReads = exactReadsOf(tuning).map(cachedWords);
  const denials = deniedCommands.map((rule) => ({ rule, words: cachedWords(rule) }));
  return {
    secrets: new SecretPaths(secretPaths.filter((path) => path.trim() !== '')),
    isExactRead: (argv) =>
      exactReads.some((words) => words?.length === argv.length && words.every((word, index) => word === argv[index])),
    denialOf: (argv) => denials.find(({ words }) => words && meetsDenial(argv, words))?.rule,
  };
}

/** A denial holds wherever the program lives, in any order of words, and however short options are clustered. */
function meetsDenial([program = '', ...given]: readonly string[], [denied = '', ...needed]: string[]): boolean {
  if (program.split('/').at(-1) !== denied.split('/').at(-1)) return false;
  const present = new Set(given.flatMap((word) => [...partsOf(word), ...word.split(/[=/]/, 1)]));
  return needed.flatMap(partsOf).every((part) => present.has(part));
}

function partsOf(word: string): string[] {
  if (/^-[A-Za-z]+$/.test(word)) return Array.from(word.slice(1), (letter) => `-${letter}`);
  if (word.startsWith('--')) return word.split('=');
  return [word.replace(/\/+/g, '/').replace(/(?<=.)\/$|\.service$/, '')];
}

const MAX_CACHED_RULES = 10_000;
const wordsByRule = new Map<string, string[] | undefined>();

/** The same rules arrive with every command, and parsing them would cost more than judging it. */
function cachedWords(rule: string): string[] | undefined {
  if (wordsByRule.size > MAX_CACHED_RULES) wordsByRule.clear();
  if (!wordsByRule.has(rule)) wordsByRule.set(rule, plainWords(rule));
  return wordsByRule.get(rule);
}
