import type { GivenOption, ParsedCall } from './parseCall.ts';

/**
 * A `grep` over many files, as two commands. The first picks the files, so that only those need be checked and masked
 * for the second.
 */
export interface SplitSearch {
  /** Prints the names of the files that matter, each ended by a NUL. */
  listing: string[];
  /** The search itself, to be followed by those names. */
  searching: string[];
}

const CHOOSING_FILES = ['-r', '-R', '-d', '--include', '--exclude', '--exclude-dir'];
const MATCHING = [
  '-E',
  '-F',
  '-G',
  '-P',
  '-e',
  '-f',
  '-i',
  '--no-ignore-case',
  '-w',
  '-x',
  '-v',
  '-z',
  '-a',
  '-I',
  '--binary-files',
];

export function splitSearch(call: ParsedCall, { showsNames }: { showsNames: boolean }): SplitSearch {
  const [program = ''] = call.argv;
  const isAmong = (names: string[]) => (given: GivenOption) => given.option.names.some((name) => names.includes(name));
  const wordsOf = (options: GivenOption[]): string[] =>
    options.flatMap(({ option: { names, value: takes }, value }) => {
      if (value === undefined) return names[0]!;
      return takes === 'optional' ? `${names[0]}=${value}` : [names[0]!, value];
    });
  const hasPatternOption = call.has('-e', '-f');
  const pattern = hasPatternOption ? [] : ['-e', call.operands[0] ?? ''];
  // A count is printed for every file, and an empty list of patterns makes -L name them all.
  const picking = call.has('-c', '-L')
    ? ['-L', '-f', '/dev/null']
    : ['-l', ...wordsOf(call.given.filter(isAmong(MATCHING))), ...pattern];
  return {
    listing: [
      program,
      ...wordsOf(call.given.filter(isAmong([...CHOOSING_FILES, '-s']))),
      ...picking,
      '--null',
      '--devices=skip',
      '--',
      ...call.operands.slice(hasPatternOption ? 0 : 1),
    ],
    searching: [
      program,
      ...(showsNames ? ['-H'] : []),
      ...call.counts,
      ...wordsOf(call.given.filter((given) => !isAmong(CHOOSING_FILES)(given))),
      ...pattern,
      '--',
    ],
  };
}
