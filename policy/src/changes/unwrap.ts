import { list } from '../list.ts';
import { objection, quoted, unseenCode, type Objection } from '../objection.ts';
import { systemProgram } from '../reads/judgeRead.ts';
import { parseCall, type ParsedCall } from '../reads/parseCall.ts';
import { reason } from '../reasons.ts';
import type { Input } from '../shell/inputOf.ts';
import type { ShellWord } from '../shell/shellWord.ts';
import { assignmentObjections } from './shellObjections.ts';
import { WRAPPERS, type Wrapper } from './wrappers.ts';

export interface Wrapped {
  commands: ShellWord[][];
  scripts: string[];
  objections: Objection[];
  /** The wrapper's words, without those of the command that it runs. */
  ownWords: readonly ShellWord[];
  /** The wrapper does nothing but run what it wraps. */
  isTransparent: boolean;
}

const wrappersByProgram = new Map(WRAPPERS.flatMap((wrapper) => list(wrapper.programs).map((name) => [name, wrapper])));
const ASSIGNMENT = /^([A-Za-z_]\w*)=/;

/** The commands and scripts that a command would run in its turn. */
export function unwrap(words: readonly ShellWord[], input?: Input): Wrapped | undefined {
  const path = words[0]?.value ?? '';
  const program = path.split('/').at(-1) ?? '';
  if (program === 'find') return unwrapFind(words);
  const wrapper = wrappersByProgram.get(program);
  const start = wrapper?.verb ? words.findIndex(({ value }) => wrapper.verb?.test(value)) : 0;
  if (!wrapper || start < 0) return undefined;

  const { rest, calls } = skipOwnWords(words.slice(start), wrapper);
  // The text of a script may start like an assignment, and is parsed later with all that follows it.
  const assignedNames = wrapper.isShell || wrapper.joins ? [] : leadingAssignments(rest);
  const { command, scripts } = splitCode(rest.slice(assignedNames.length), wrapper, calls);
  const runsNothing = command.length === 0 && scripts.length === 0;
  const objections = [
    program === 'env' && runsNothing
      ? objection(reason('policy.env'), 'secret')
      : objection(reason('policy.wrapper', { program: quoted(program) }), ...(wrapper.categories ?? [])),
    ...assignmentObjections(assignedNames),
  ];

  if (runsNothing && wrapper.opensShell) {
    objections.push(unseenCode(reason('policy.unseen_code', { program: quoted(program) })));
    if (input?.text !== undefined) scripts.push(input.text);
  } else if (isFilledInLater(command[0]) || (scripts.length > 0 && words.some((word) => word.isUnknown))) {
    objections.push(unseenCode(reason('policy.late_code')));
  }
  if (program === 'xargs' && command.length > 0) command.push(...(input?.hints ?? []));
  return {
    commands: [command],
    scripts,
    objections,
    ownWords: wrapper.isShell ? words : words.slice(0, words.length - rest.length),
    isTransparent: !wrapper.alsoChanges && !(wrapper.isShell && runsNothing) && systemProgram(path) !== undefined,
  };
}

function leadingAssignments(words: readonly ShellWord[]): string[] {
  const names = words.map(({ value }) => ASSIGNMENT.exec(value)?.[1] ?? '');
  return names.includes('') ? names.slice(0, names.indexOf('')) : names;
}

function isFilledInLater(program: ShellWord | undefined): boolean {
  return program !== undefined && (program.isUnknown === true || program.glob !== undefined || program.value === '{}');
}

/** What follows a wrapper's own words is a command, or the text of a script. */
function splitCode(
  words: ShellWord[],
  wrapper: Wrapper,
  calls: ParsedCall[],
): { command: ShellWord[]; scripts: string[] } {
  const values = words.map(({ value }) => value);
  if (wrapper.isShell) return { command: [], scripts: calls[0]?.has('-c') ? values.slice(0, 1) : [] };
  if (wrapper.joins) return { command: [], scripts: values.length > 0 ? [values.join(' ')] : [] };
  const scripts = (wrapper.scriptOptions ?? []).flatMap((name) => calls.flatMap((call) => call.values(name)));
  return { command: words, scripts };
}

/** Options may stand before and after each of the wrapper's own operands. */
function skipOwnWords(words: readonly ShellWord[], wrapper: Wrapper): { rest: ShellWord[]; calls: ParsedCall[] } {
  const calls: ParsedCall[] = [];
  // A lone dash after `su` or `env` is an option.
  let rest = words[1]?.value === '-' ? words.slice(1) : [...words];
  do {
    // The first word is the wrapper's name or, on later rounds, the operand to skip.
    const call = parseCall(
      rest.map(({ value }) => value),
      { ...wrapper, optionsFirst: true },
    );
    calls.push(call);
    rest = rest.slice(rest.length - call.operands.length);
  } while (calls.length <= (wrapper.skips ?? 0) && !calls[0]?.has(...list(wrapper.unlessGiven)));
  return { rest, calls };
}

function unwrapFind(words: readonly ShellWord[]): Wrapped {
  const commands: ShellWord[][] = [];
  let current: ShellWord[] | undefined;
  for (const word of words) {
    if (current && /^[;+]$/.test(word.value)) current = undefined;
    else if (current) current.push(word);
    else if (/^-(exec|ok)(dir)?$/.test(word.value)) commands.push((current = []));
  }
  // The command is given the files that are found, so it is also examined with the names that are sought.
  const sought = words.filter((_, index) => /^-i?(name|path)$/.test(words[index - 1]?.value ?? ''));
  const filled = commands.map((command) => command.flatMap((word) => (word.value === '{}' ? [word, ...sought] : word)));
  return { commands: filled, scripts: [], objections: [], ownWords: words, isTransparent: false };
}
