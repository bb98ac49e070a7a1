import type { ShellWord } from './shellWord.ts';

/** The folder that a `cd` enters. A leading `~` is the home folder. */
export function directoryEnteredBy({ words: [program, ...rest] }: { words: readonly ShellWord[] }): string | undefined {
  if (program?.value !== 'cd' && program?.value !== 'pushd') return undefined;
  const operand = rest.at(-1);
  if (!operand) return '~';
  return operand.value.startsWith('~') && !operand.startsAtHome && !operand.isUnknown
    ? `./${operand.value}`
    : operand.value;
}

export function enter(directory: string | undefined, path: string): string {
  return directory === undefined || /^[/~]/.test(path) ? path : `${directory}/${path}`;
}
