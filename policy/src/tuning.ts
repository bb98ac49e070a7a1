import { DECLARABLE_NEEDS, type Need } from './reads/needs.ts';
import { RULE_SETS } from './ruleSets.ts';
import { SecretPaths } from './secrets/secretPaths.ts';
import { plainWords } from './shell/plainWords.ts';

/** What an organization adds to the built-in policy. */
export interface Tuning {
  /** Commands that are reads when given with exactly these words. One may start with `needs=network,...`. */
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
  /** What the organization's rules for this command say that it needs. */
  declaredNeeds(argv: readonly string[]): Need[];
  /** The deny rule that the command meets, if any. */
  denialOf(argv: readonly string[]): string | undefined;
}

/** A read can gain no privileges, so these would always fail as one. */
const SWITCHES_USER = /^\s*((timeout|nice|env)\s+((-|\d|\w+=)\S*\s+)*)*(\S*\/)?(sudo|doas|su|pkexec|runuser)(\s|$)/;

/** An organization's read rule, in its parts. */
export function parseReadRule(rule: string): { command: string; needs: string[]; switchesUser: boolean } {
  const [prefix = '', needs = ''] = /^\s*needs=(\S*)\s+/i.exec(rule) ?? [];
  const command = rule.slice(prefix.length);
  return { command, needs: needs.split(',').filter(Boolean), switchesUser: SWITCHES_USER.test(command) };
}

export function needNamed(name: string): Need | undefined {
  return DECLARABLE_NEEDS.find((need) => need.toLowerCase() === name.toLowerCase());
}

/** The commands that count as reads only because the organization says so. */
export function exactReadsOf({ readCommands = [], ruleSets = [] }: Partial<Tuning>): string[] {
  const chosenSets = RULE_SETS.filter(({ name }) => ruleSets.includes(name));
  const own = readCommands.map(parseReadRule).flatMap(({ command, switchesUser }) => (switchesUser ? [] : command));
  return [...own, ...chosenSets.flatMap(({ commands }) => commands)];
}

export function compileTuning(tuning: Partial<Tuning> = {}): CompiledTuning {
  const { secretPaths = [], deniedCommands = [], readCommands = [] } = tuning;
  const exactReads = exactReadsOf(tuning).map((rule) => cachedWords(rule));
  const denials = deniedCommands.map((rule) => ({ rule, words: cachedWords(rule, true) }));
  return {
    secrets: new SecretPaths(secretPaths.filter((path) => path.trim() !== '')),
    isExactRead: (argv) => exactReads.some((words) => areSame(words, argv)),
    declaredNeeds: (argv) =>
      readCommands
        .map(parseReadRule)
        .filter(({ command, needs }) => needs.length > 0 && areSame(cachedWords(command), argv))
        .flatMap(({ needs }) => needs.flatMap((name) => needNamed(name) ?? [])),
    denialOf: (argv) => denials.find(({ words }) => words && meetsDenial(argv, words))?.rule,
  };
}

function areSame(words: string[] | undefined, argv: readonly string[]): boolean {
  return words?.length === argv.length && words.every((word, index) => word === argv[index]);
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
function cachedWords(rule: string, keepsPatterns = false): string[] | undefined {
  if (wordsByRule.size > MAX_CACHED_RULES) wordsByRule.clear();
  const key = `${keepsPatterns} ${rule}`;
  if (!wordsByRule.has(key)) wordsByRule.set(key, plainWords(rule, { keepsPatterns }));
  return wordsByRule.get(key);
}
