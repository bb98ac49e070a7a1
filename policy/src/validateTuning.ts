import { classify } from './classify.ts';
import { CommandLimitError } from './limits.ts';
import { quoted } from './objection.ts';
import { DECLARABLE_NEEDS } from './reads/needs.ts';
import { RULE_SETS } from './ruleSets.ts';
import { plainWords } from './shell/plainWords.ts';
import { needNamed, parseReadRule, type Tuning } from './tuning.ts';

const MAX_ENTRIES = 500;
const MAX_ENTRY_LENGTH = 2000;
const NOT_PLAIN = 'must be one command of plain words, with no pipe, redirection, variable, glob or `~`';

/** What is wrong with a tuning, in sentences for the person who wrote it. Empty if nothing is. */
export function validateTuning(tuning: Partial<Tuning>): string[] {
  return [
    ...problemsOf('read rule', tuning.readCommands, (rule) => readRuleProblem(rule, tuning)),
    ...problemsOf('denied command', tuning.deniedCommands, denialProblem),
    ...problemsOf('secret path', tuning.secretPaths, secretPathProblem),
    ...problemsOf('rule set', tuning.ruleSets, ruleSetProblem),
  ];
}

function problemsOf(kind: string, entries: string[] = [], check: (entry: string) => string | undefined): string[] {
  if (entries.length > MAX_ENTRIES) return [`There are more than ${MAX_ENTRIES} ${kind}s.`];
  return entries.flatMap((entry) => {
    if (entry.trim() === '') return `A ${kind} is empty.`;
    const problem = entry.length > MAX_ENTRY_LENGTH ? `is longer than ${MAX_ENTRY_LENGTH} characters` : check(entry);
    return problem ? `The ${kind} ${quoted(entry)} ${problem}.` : [];
  });
}

function readRuleProblem(rule: string, { secretPaths }: Partial<Tuning>): string | undefined {
  const { command, needs, switchesUser } = parseReadRule(rule);
  if (switchesUser) return "switches user, which a read can't do. Leave that out, or run it with approval";
  const unknown = needs.find((name) => !needNamed(name));
  if (unknown) return `needs ${quoted(unknown)}, which does not exist. Valid ones: ${DECLARABLE_NEEDS.join(', ')}`;
  const [program] = plainWords(command) ?? [];
  if (program === undefined) return NOT_PLAIN;
  if (program.includes('/') && !program.startsWith('/')) return 'must name its program by an absolute path';
  try {
    const { categories } = classify(command.trim(), { secretPaths: secretPaths?.slice(0, MAX_ENTRIES) });
    return categories.includes('secret') ? 'reads a secret, which always needs approval' : undefined;
  } catch (error) {
    if (error instanceof CommandLimitError) return 'is nested too deeply';
    throw error;
  }
}

function denialProblem(rule: string): string | undefined {
  return plainWords(rule, { keepsPatterns: true })
    ? undefined
    : 'must be one command, with no pipe, redirection or variable';
}

function secretPathProblem(path: string): string | undefined {
  const names = path.trim().split('/');
  if (names.includes('..')) return 'must not hold `..`';
  if (names.slice(1, -1).includes('**')) return 'must not hold `**`: a path with no leading `/` matches at any depth';
  if (/[?[{]/.test(path)) return 'may use only `*` as a wildcard';
  return names.every((name) => /^[*.~]*$/.test(name)) ? 'would make every file a secret' : undefined;
}

function ruleSetProblem(name: string): string | undefined {
  const names = RULE_SETS.map((set) => set.name);
  return names.includes(name) ? undefined : `does not exist. Valid ones: ${names.join(', ')}`;
}
