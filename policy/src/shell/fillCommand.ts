// Puts values into a command so that each stays data. The shell's parser, not a pattern, confirms every one.
import { unwrap } from '../changes/unwrap.ts';
import { list } from '../list.ts';
import { quote } from '../quoting.ts';
import { parseScript, type ParsedScript, type SimpleCommand } from './parseScript.ts';
import type { ShellWord } from './shellWord.ts';

/** How much a value can hold: digits or one of the author's own choices; a name; an absolute path; or anything. */
export type Freedom = 'fixed' | 'name' | 'path' | 'any';
export interface Gap {
  value: string;
  freedom: Freedom;
}
export type Filled = { command: string } | { gap: number; problem: 'not_a_word' | 'as_code' };

/** The shell evaluates what these are given. */
const EVALUATING = new Set(list('. source let declare typeset local export readonly unset read mapfile trap alias'));
/** Their arguments can be a program in a language of their own. */
const INTERPRETER =
  /^([gmn]?awk|sed|perl|python|ruby|node|php|lua|jq|mysql|mariadb|psql|sqlite|mongosh|ed|vim?)[\d.]*$/;
const SHELL = /^((ba|da|a|z|k|fi|c|tc)?sh|su)$/;
/** They run their input, or split it into words. */
const RUNS_INPUT = /^(xargs|parallel|ssh|at|batch|crontab|read)$/;
const PLAIN = /^[\w./@:+-]+$/;

const markerOf = (gap: number): string => `NYXGAP${gap}X`;
const programOf = (words: readonly ShellWord[]): string => words[0]?.value.split('/').at(-1) ?? '';

/** `texts` stand around the gaps, so there is one more of them. */
export function fillCommand(texts: string[], gaps: Gap[]): Filled {
  const fillings = gaps.map((_, gap) => markerOf(gap));
  const joined = (): string => texts.map((text, at) => text + (fillings[at] ?? '')).join('');
  if (gaps.length === 0) return { command: joined() };
  const marked = parseScript(joined(), 0);
  let shape = shapeOf(marked);

  for (const [gap, { value, freedom }] of gaps.entries()) {
    const marker = markerOf(gap);
    const problem = problemOf(marked, marker, freedom);
    if (problem) return { gap, problem };
    shape = shape.replaceAll(marker, () => JSON.stringify(value).slice(1, -1));
    const fits = spellingsOf(value).some((spelling) => {
      fillings[gap] = spelling;
      return shapeOf(parseScript(joined(), 0)) === shape;
    });
    if (!fits) return { gap, problem: 'not_a_word' };
  }
  return { command: joined() };
}

/** As it is, outside quotes, inside single quotes, and inside double quotes. */
function spellingsOf(value: string): string[] {
  const quoted = [quote(value), quote(value).slice(1, -1), value.replace(/[$`"\\]/g, '\\$&')];
  return PLAIN.test(value) ? [value, ...quoted] : quoted;
}

/** Every word of every command, as the shell would pass it. */
function shapeOf({ commands }: ParsedScript): string {
  const wordOf = ({ value, glob, startsAtHome, isUnknown }: ShellWord): unknown => [
    value,
    glob?.replace(/\\[^]/g, '').replace(/[^*?[]/g, ''),
    startsAtHome,
    isUnknown,
  ];
  return JSON.stringify(
    commands.map(({ words, redirects }) => [words.map(wordOf), redirects.map(({ target }) => wordOf(target))]),
  );
}

function problemOf(script: ParsedScript, marker: string, freedom: Freedom): 'not_a_word' | 'as_code' | undefined {
  const holds = ({ value }: ShellWord): boolean => value.includes(marker);
  const wordsOf = ({ words, redirects }: SimpleCommand): ShellWord[] => [
    ...words,
    ...redirects.filter(({ operator }) => /^(<|>|>>|>\||&>|&>>)$/.test(operator)).map(({ target }) => target),
  ];
  const objects = (key: string): boolean => script.objections.some(({ reason }) => reason.key === key);
  const command = script.commands.find((candidate) => wordsOf(candidate).some(holds));
  if (!command || objects('policy.syntax_error')) return 'not_a_word';
  if (wordsOf(command).some((word) => holds(word) && word.isUnknown)) return 'not_a_word';
  // What a substitution prints is split into words, or even run.
  if (command.depth > 0 && objects('policy.substitution')) return 'not_a_word';

  const feeds = (later: SimpleCommand): boolean =>
    later.pipedFrom ? later.pipedFrom === command || feeds(later.pipedFrom) : command.depth > 0 && later !== command;
  const isPipedToCode = script.commands.some((later) => feeds(later) && layersOf(later.words).some(runsInput));
  return isPipedToCode || layersOf(command.words).some((words) => takesAsCode(words, marker, freedom))
    ? 'as_code'
    : undefined;
}

/** A command, and those that it runs in its turn, as sudo and timeout do. */
function layersOf(words: readonly ShellWord[]): (readonly ShellWord[])[] {
  return words.length === 0 ? [] : [words, ...(unwrap(words)?.commands ?? []).flatMap(layersOf)];
}

function runsInput(words: readonly ShellWord[]): boolean {
  const program = programOf(words);
  const isFilter = /awk|sed|jq/.test(program);
  return SHELL.test(program) || RUNS_INPUT.test(program) || (INTERPRETER.test(program) && !isFilter);
}

function takesAsCode(words: readonly ShellWord[], marker: string, freedom: Freedom): boolean {
  const at = words.findIndex(({ value }) => value.includes(marker));
  const [word, before] = [words[at]?.value, words[at - 1]?.value ?? ''];
  if (word === undefined) return false;
  const program = programOf(words);
  if (at === 0 || words[0]?.isUnknown || EVALUATING.has(program)) return true;
  const scripts = unwrap(words)?.scripts ?? [];
  if (scripts.some((script) => script.includes(marker))) return true;
  if (/^(test|\[|printf)$/.test(program) && before.startsWith('-v')) return true;
  if (freedom === 'any' || freedom === 'path') {
    // With these options, sudo hands its words to a shell.
    if (program === 'sudo' && words.some(({ value }) => /^(-[A-Za-z]*[is]|--login|--shell)$/.test(value))) return true;
    if (/^(tmux|screen)$/.test(program)) return true;
  }
  const isFirstOperand = words.slice(1, at).every(({ value }) => value.startsWith('-'));
  if (SHELL.test(program)) return isFirstOperand && program !== 'su';
  if (!INTERPRETER.test(program) || freedom === 'fixed') return false;
  const isOperand = word === marker && !isFirstOperand && !before.startsWith('-');
  if (isOperand) return /awk|sed/.test(program) ? freedom === 'any' : /sqlite|^ed|^vi/.test(program);
  // A name has no quote, space, slash or bracket with which to leave its place in a program.
  return freedom !== 'name' || word.startsWith(marker);
}
