import { checkDepth } from '../limits.ts';
import { list } from '../list.ts';
import { objection, quoted, unseenCode, type Objection } from '../objection.ts';
import { reason } from '../reasons.ts';
import { READ_RULES } from '../rules/index.ts';
import type { ShellWord } from '../shell/shellWord.ts';
import { parseCall, type GivenOption, type ParsedCall } from './parseCall.ts';
import type { FileRead, ReadRule, Usage } from './rule.ts';
import type { Contact } from '../probes/contact.ts';

export interface ReadJudgement {
  /** False if the program has no rule, or the rule does not list all that it was given. */
  onlyReads: boolean;
  objections: Objection[];
  reads: FileRead[];
  contacts?: Contact[];
  /** The command inside any `timeout` or `nice`. */
  innerArgv: readonly string[];
  /** Its rule, if it has one, and how that rule parses it. */
  reader?: { rule: ReadRule; call: ParsedCall };
}

const SYSTEM_FOLDER = /^(\/usr(\/local)?)?\/s?bin\/(?=[^/]+$)/;

const rulesByProgram = new Map(READ_RULES.flatMap((rule) => list(rule.program).map((name) => [name, rule])));

/** The program's name, if the word names one in the system's bin folders. */
export function systemProgram(word: string): string | undefined {
  const name = word.replace(SYSTEM_FOLDER, '');
  return name.includes('/') ? undefined : name;
}

/** Holds one command against its program's rule. Whether its files are secret, or its hosts known, is for the caller. */
export function judgeRead(words: readonly ShellWord[], depth = 0): ReadJudgement {
  checkDepth(depth);
  const argv = words.map(({ value }) => value);
  const rule = rulesByProgram.get(systemProgram(argv[0] ?? '') ?? '');
  if (!rule || rule.appliesTo?.(argv) === false)
    return { onlyReads: false, objections: [], reads: [], innerArgv: argv };

  const call = parseCall(argv, rule);
  if (asksAboutItself(call)) return { onlyReads: true, objections: [], reads: [], innerArgv: argv };
  const name = [argv[0], ...call.subcommands].join(' ');
  const objections = [
    ...call.unknown
      .slice(0, 1)
      .map((word) => objection(reason('policy.unknown_use', { use: quoted(`${name} ${word}`) }))),
    ...call.given.flatMap((given) => optionObjections(name, given, call.usages)),
  ];
  if (rule.wrapsAfter !== undefined && call.operands.length > rule.wrapsAfter && objections.length === 0) {
    return judgeRead(words.slice(rule.wrapsAfter - call.operands.length), depth + 1);
  }

  const usage = call.usages.at(-1) ?? rule;
  if (call.unknown.length === 0) objections.push(...usageObjections(name, usage, call, words));
  const findings = call.usages.map(({ inspect }) => inspect?.(call) ?? {});
  objections.push(...findings.flatMap((finding) => finding.objections ?? []));
  if (usage.secret)
    objections.push(objection(reason('policy.shows', { command: quoted(name), secret: usage.secret }), 'secret'));

  const paths = [
    ...call.given.flatMap(({ option, value }) => (option.value === 'file' && value ? value : [])),
    ...(usage.operands?.kind === 'file' ? call.operands : []),
  ];
  const reads = [...paths.map((path) => ({ path })), ...findings.flatMap((finding) => finding.reads ?? [])];
  const onlyReads = objections.every(({ categories }) => categories.length === 1 && categories[0] === 'secret');
  if (rule.hint && objections.length > 0) objections.push(objection(rule.hint));
  const contacts = findings.flatMap((finding) => finding.contacts ?? []);
  return { onlyReads, objections, reads, contacts, innerArgv: argv, reader: { rule, call } };
}

function asksAboutItself({ argv: [, word = '', ...rest], given: [first] }: ParsedCall): boolean {
  const isShortVersion = first?.spelling === word && first.option.names.includes('--version');
  return rest.length === 0 && (isShortVersion || /^--(help|version)$/.test(word));
}

function optionObjections(name: string, { option, spelling, value }: GivenOption, usages: Usage[]): Objection[] {
  const given = quoted(`${name} ${spelling}`);
  if (option.effect === 'writes') return [objection(reason('policy.option.writes', { option: given }), 'filesystem')];
  if (option.effect === 'runs') return [unseenCode(reason('policy.option.runs', { option: given }))];
  if (option.effect === 'reveals') return [objection(reason('policy.option.reveals', { option: given }), 'secret')];

  const patterns = usages.flatMap(({ values }) => option.names.flatMap((one) => values?.[one] ?? []));
  if (value === undefined || patterns.every((pattern) => pattern.test(value))) return [];
  return [objection(reason('policy.option.value', { option: given, value: quoted(value) }))];
}

function usageObjections(name: string, usage: Usage, call: ParsedCall, words: readonly ShellWord[]): Objection[] {
  if (usage.subcommands && !usage.operands)
    return [objection(reason('policy.needs_subcommand', { command: quoted(name) }))];
  if (usage.needsOneOf && !call.has(...list(usage.needsOneOf))) {
    return [
      objection(reason('policy.needs_option', { command: quoted(name), options: list(usage.needsOneOf).join(', ') })),
    ];
  }
  const { max = Infinity, pattern } = usage.operands ?? { max: 0 };
  const extra = call.operands.find((operand, index) => index >= max || pattern?.test(operand) === false);
  if (extra !== undefined)
    return [objection(reason('policy.unknown_operand', { command: quoted(name), operand: quoted(extra) }))];

  const glob = max < Infinity && words.find((word) => word.glob && call.operands.includes(word.value));
  return glob ? [objection(reason('policy.glob_operands', { glob: quoted(glob.value), command: quoted(name) }))] : [];
}
