// How each kind of search is kept from telling whether a guess at a password is right.
import { programOf } from './contentUse.ts';
import { type Dialect, matcherOf, optionsOf, type Outline, outlineOf } from './outline.ts';
import type { ParsedCall } from './parseCall.ts';

/** A quick first pass over much text. Only the lines that it keeps need be masked for the search itself. */
export interface Sieve {
  argv: string[];
  /** It numbers the lines, so that those it drops can be put back as empty ones. */
  isNumbered: boolean;
}

/** For a program that searches text that it finds itself: a command that prints the real lines that it would match. */
export interface Trial {
  argv: string[];
  outline?: Outline;
  /** How many words of each line are not part of the text. */
  leadingWords?: number;
}

export function isSearch(call: ParsedCall): boolean {
  return /grep$|^rg$/.test(programOf(call)) && programOf(call) !== 'pgrep';
}

function patternsOf(call: ParsedCall): string[] {
  return call.has('-e') ? call.values('-e') : call.operands.slice(0, 1);
}

function dialectOf(call: ParsedCall): Dialect | undefined {
  const program = programOf(call);
  const named = (['-F', '-E', '-P', '-G'] as const).filter((option) => call.has(option));
  if (named.length > 1) return undefined;
  if (named[0]) return ({ '-F': 'fixed', '-E': 'extended', '-P': 'perl', '-G': 'basic' } as const)[named[0]];
  if (program === 'rg') return 'perl';
  return program.endsWith('fgrep') ? 'fixed' : program.endsWith('egrep') ? 'extended' : 'basic';
}

/** Of `grep`, `rg` and their kin. Undefined if every line must be masked for it. */
export function searchOutline(call: ParsedCall): Outline | undefined {
  const dialect = dialectOf(call);
  const spansLines = call.has('--null-data', '--multiline');
  if (!dialect || spansLines || call.has('-v', '-f')) return undefined;
  return outlineOf(patternsOf(call), dialect, call.has('-i', '--smart-case'));
}

export function sieveOf(call: ParsedCall): Sieve | undefined {
  const outline = searchOutline(call);
  // The first pass prints `--` between its groups of lines.
  if (!outline || matcherOf(outline)('--') || call.has('--byte-offset', '--json', '--stats')) return undefined;
  const counts = [...call.counts, ...['-A', '-B', '-C'].flatMap((option) => call.values(option))];
  const context = Math.max(0, ...counts.map((count) => Math.abs(Number(count))));
  if (!Number.isSafeInteger(context)) return undefined;
  const isNumbered = call.has('-n');
  const argv = [
    'grep',
    '-aE',
    `-A${context}`,
    // One line more, since a name on it can make a secret of the next.
    `-B${context + 1}`,
    ...(isNumbered ? ['-n'] : []),
    ...(call.has('-m', '-q', '-l', '--line-buffered') ? ['--line-buffered'] : []),
    ...optionsOf(outline),
  ];
  return { argv, isNumbered };
}

/** `hardened` is the command as it will run. */
export function trialOf(call: ParsedCall, hardened: readonly string[]): Trial | undefined {
  const program = programOf(call);
  const ignoresCase = call.has('-i');
  if (program === 'pgrep' && call.has('-f') && call.operands.length > 0) {
    const argv = [call.argv[0]!, '-af', ...(ignoresCase ? ['-i'] : []), '--', ...call.operands];
    return { argv, outline: outlineOf(call.operands, 'extended', ignoresCase), leadingWords: 1 };
  }
  if (program === 'journalctl' && call.has('-g')) {
    const pattern = call.values('-g').at(-1)!;
    const outline = outlineOf([pattern], 'perl', !call.has('--case-sensitive') && pattern === pattern.toLowerCase());
    const asksOnlyText = ['-a', '-o', 'cat', '--output-fields=MESSAGE', ...(call.has('-f') ? ['-n', '1000'] : [])];
    const words = without(call, ['-f']);
    const end = words.includes('--') ? words.indexOf('--') : words.length;
    return { argv: words.toSpliced(end, 0, ...asksOnlyText), outline };
  }
  if (program !== 'git') return undefined;

  const start = hardened.slice(0, hardened.length - (call.argv.length - call.subcommandEnd));
  if (call.subcommands[0] === 'grep') {
    const dialect = dialectOf(call);
    const rest = without(call, ['-l', '-c', '-v', '-n']).slice(call.subcommandEnd);
    // The repository's own settings may name another dialect.
    const plain = ['-h', '--no-color', '--no-line-number', ...(dialect === 'basic' ? ['-G'] : [])];
    return {
      argv: [...start, ...plain, ...rest],
      outline: dialect && outlineOf(patternsOf(call), dialect, ignoresCase),
    };
  }
  if (!call.has('-S', '-G')) return undefined;
  const hidingPatches = ['-s', '--name-only', '--name-status', '--quiet', '--check', '--color'];
  const [option, dialect] = call.has('-S') ? (['-S', 'fixed'] as const) : (['-G', 'extended'] as const);
  return {
    argv: [...start, '-p', '--no-color', ...without(call, hidingPatches).slice(call.subcommandEnd)],
    outline: outlineOf(call.values(option).slice(-1), dialect, ignoresCase),
  };
}

/** The call's words, less some options. Those of one letter take no value, and may stand in a cluster. */
function without(call: ParsedCall, names: string[]): string[] {
  const words = [...call.argv];
  const dropped = new Set<number>();
  for (const { option, position } of call.given) {
    const name = names.find((one) => option.names.includes(one));
    if (!name) continue;
    const word = words[position]!;
    if (word.startsWith('--') || word.length === 2) dropped.add(position);
    else words[position] = word.replace(name[1]!, '');
  }
  return words.filter((_, position) => !dropped.has(position));
}

/** Whether the search that was tried matches a line only by what its mask hides, or may do so. */
export function matchesHiddenText({ outline, leadingWords = 0 }: Trial, real: string, masked: string): boolean {
  const matches = outline ? matcherOf(outline) : (): boolean => true;
  const countIn = (text: string, other: string): number => {
    const same = new Set(other.split('\n'));
    return text
      .split('\n')
      .filter((line) => !same.has(line))
      .map((line) => line.split(' ').slice(leadingWords).join(' '))
      .filter((line) => matches(line.replace(/\[REDACTED:[\w-]+\]/g, '\n'))).length;
  };
  return countIn(real, masked) > (outline?.isWhole ? countIn(masked, real) : 0);
}
