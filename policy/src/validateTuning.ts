import { classify } from './classify.ts';
import { CommandLimitError } from './limits.ts';
import { quoted } from './objection.ts';
import type { Phrase } from './phrase.ts';
import { DECLARABLE_NEEDS } from './reads/needs.ts';
import { reason } from './reasons.ts';
import { RULE_SET_NAMES } from './ruleSets.ts';
import { plainWords } from './shell/plainWords.ts';
import { needNamed, parseReadRule, type Tuning } from './tuning.ts';
import { unwrap } from './changes/unwrap.ts';
import { targetProblem } from './probes/knownTargets.ts';
import { probeReason } from './probes/reasons.ts';
import { isPattern, isSlotExample, parsePattern, type ReadPattern } from './readPattern.ts';
import { literalWord } from './shell/shellWord.ts';

const MAX_ENTRIES = 500;
const MAX_ENTRY_LENGTH = 2000;
const NOT_PLAIN = reason('policy.tuning.not_plain');

/** What is wrong with a tuning, in sentences for the person who wrote it. Empty if nothing is. */
export function validateTuning(tuning: Partial<Tuning>): Phrase[] {
  return [
    ...problemsOf(reason('policy.tuning.read_rule'), tuning.readCommands, (rule) => readRuleProblem(rule, tuning)),
    ...problemsOf(reason('policy.tuning.denied_command'), tuning.deniedCommands, denialProblem),
    ...problemsOf(reason('policy.tuning.secret_path'), tuning.secretPaths, secretPathProblem),
    ...problemsOf(reason('policy.tuning.rule_set'), tuning.ruleSets, ruleSetProblem),
    ...problemsOf(probeReason('probe.entry.kind'), tuning.probeTargets, targetProblem),
  ];
}

function problemsOf(kind: Phrase, entries: string[] = [], check: (entry: string) => Phrase | undefined): Phrase[] {
  if (entries.length > MAX_ENTRIES) return [reason('policy.tuning.too_many', { limit: MAX_ENTRIES, kind })];
  return entries.flatMap((entry) => {
    if (entry.trim() === '') return reason('policy.tuning.empty', { kind });
    const problem =
      entry.length > MAX_ENTRY_LENGTH ? reason('policy.tuning.too_long', { limit: MAX_ENTRY_LENGTH }) : check(entry);
    return problem ? reason('policy.tuning.problem', { kind, entry: quoted(entry), problem }) : [];
  });
}

function readRuleProblem(rule: string, { secretPaths }: Partial<Tuning>): Phrase | undefined {
  const { command, needs, switchesUser } = parseReadRule(rule);
  if (switchesUser) return reason('policy.tuning.switches_user');
  const unknown = needs.find((name) => !needNamed(name));
  if (unknown)
    return reason('policy.tuning.unknown_need', { need: quoted(unknown), valid: DECLARABLE_NEEDS.join(', ') });
  const pattern = isPattern(command) ? parsePattern(command) : undefined;
  if (pattern && !('example' in pattern)) return pattern;
  const example = pattern?.example.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ') ?? command.trim();
  const [program] = plainWords(example) ?? [];
  if (program === undefined) return NOT_PLAIN;
  if (program.includes('/') && !program.startsWith('/')) return reason('policy.tuning.relative');
  try {
    const { categories } = classify(example, { secretPaths: secretPaths?.slice(0, MAX_ENTRIES) });
    if (pattern && wrapsSlot(pattern)) return probeReason('pattern.runs_commands');
    return categories.includes('secret') ? reason('policy.tuning.reads_secret') : undefined;
  } catch (error) {
    if (error instanceof CommandLimitError) return reason('policy.tuning.too_deep');
    throw error;
  }
}

/** A slot that names the program to run, as in `env <name>`, would make a read of every program. */
function wrapsSlot({ example }: ReadPattern): boolean {
  const { commands = [], scripts = [] } = unwrap(example.map(literalWord)) ?? {};
  const isInterpreter = /(^|\/)((ba|da|z|k)?sh|python[\d.]*|perl|ruby|node|php[\d.]*)$/.test(example[0] ?? '');
  const programs = [
    ...commands.map(([first]) => first?.value),
    ...scripts,
    ...(isInterpreter ? [example.slice(1).find((word) => !word.startsWith('-'))] : []),
  ];
  return programs.some((program) => program !== undefined && isSlotExample(program));
}

function denialProblem(rule: string): Phrase | undefined {
  return plainWords(rule, { keepsPatterns: true }) ? undefined : reason('policy.tuning.not_one');
}

function secretPathProblem(path: string): Phrase | undefined {
  const names = path.trim().split('/');
  if (names.includes('..')) return reason('policy.tuning.parent');
  if (names.slice(1, -1).includes('**')) return reason('policy.tuning.double_star');
  if (/[?[{]/.test(path)) return reason('policy.tuning.wildcard');
  return names.every((name) => /^[*.~]*$/.test(name)) ? reason('policy.tuning.everything') : undefined;
}

function ruleSetProblem(name: string): Phrase | undefined {
  return RULE_SET_NAMES.includes(name)
    ? undefined
    : reason('policy.tuning.unknown_set', { valid: RULE_SET_NAMES.join(', ') });
}
