import { list } from '../list.ts';
import { objection, quoted, unseenCode, type Objection } from '../objection.ts';
import { systemProgram } from '../reads/judgeRead.ts';
import { parseCall, type ParsedCall } from '../reads/parseCall.ts';
import { literalWord, type ShellWord } from '../shell/shellWord.ts';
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

/** The commands and scripts that a command would run in its turn. `input` is what it is fed, if that is known. */
export function unwrap(words: readonly ShellWord[], input?: string): Wrapped | undefined {
  const path = words[0]?.value ?? '';
  const program = path.split('/').at(-1) ?? '';
  if (program === 'find') return unwrapFind(words);
  const wrapper = wrappersByProgram.get(program);
  const start = wrapper?.verb ? words.findIndex(({ value }) => wrapper.verb?.test(value)) : 0;
  if (!wrapper || start < 0) return undefined;

  const { inner, calls } = splitOffCommand(words.slice(start), wrapper, program);
  const scripts = (wrapper.scriptOptions ?? []).flatMap((name) => calls.flatMap((call) => call.values(name)));
  const objections = [objection(`${quoted(program)} runs another command.`, ...(wrapper.categories ?? []))];
  const ownWords = words.slice(0, words.length - inner.length);

  const commandStart = inner.findIndex(({ value }) => !ASSIGNMENT.test(value));
  const assignments = inner.splice(0, commandStart < 0 ? inner.length : commandStart);
  objections.push(...assignmentObjections(assignments.map(({ value }) => ASSIGNMENT.exec(value)?.[1] ?? '')));

  const isShell = program.endsWith('sh') && !wrapper.joins;
  if (isShell && calls.some((call) => call.has('-c')))
    scripts.push(
      ...inner
        .splice(0)
        .slice(0, 1)
        .map(({ value }) => value),
    );
  if (wrapper.joins && inner.length > 0)
    scripts.push(
      inner
        .splice(0)
        .map(({ value }) => value)
        .join(' '),
    );

  if (isShell ? scripts.length === 0 : wrapper.opensShell && inner.length + scripts.length === 0) {
    objections.push(unseenCode(`${quoted(program)} runs code that the policy cannot see, which could do anything.`));
    if (input !== undefined) scripts.push(input);
  } else if (scripts.length > 0 && words.some((word) => word.isUnknown)) {
    objections.push(unseenCode('Part of the script is only known when it runs, so it could do anything.'));
  } else if (program === 'env' && inner.length + scripts.length === 0) {
    objections.splice(0, 1, objection('`env` shows the environment, which may hold secrets.', 'secret'));
  }
  if (inner[0]?.isUnknown || inner[0]?.glob || inner[0]?.value === '{}') {
    objections.push(unseenCode("The program's name is only known when the command runs, so it could do anything."));
  }
  const isTransparent = !wrapper.alsoChanges && systemProgram(path) !== undefined && !isShell;
  return {
    commands: isShell ? [] : [inner],
    scripts,
    objections,
    ownWords: isShell ? [...ownWords, ...inner] : ownWords,
    isTransparent,
  };
}

/** Options may stand before and after each of the wrapper's own operands. */
function splitOffCommand(
  [first = literalWord(''), ...rest]: readonly ShellWord[],
  wrapper: Wrapper,
  program: string,
): { inner: ShellWord[]; calls: ParsedCall[] } {
  const rule = rulesByWrapper.get(wrapper) ?? {};
  const calls: ParsedCall[] = [];
  let inner = rest.filter(({ value }, index) => index > 0 || value !== '-');
  for (let skipped = 0; ; skipped++) {
    const call = parseCall(
      [first, ...inner].map(({ value }) => value),
      rule,
    );
    calls.push(call);
    inner = inner.slice(inner.length - call.operands.length);
    // `su` and `runuser` take the user as an operand, unless `-u` names one.
    const skips = /^(su|runuser|sg)$/.test(program) ? Number(!calls[0]?.has('-u')) : (wrapper.skips ?? 0);
    if (skipped >= skips) return { inner, calls };
    inner = inner.slice(1);
  }
}

const rulesByWrapper = new Map(WRAPPERS.map((wrapper) => [wrapper, { options: wrapper.options, optionsFirst: true }]));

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
