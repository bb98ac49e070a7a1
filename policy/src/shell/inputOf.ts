import type { SimpleCommand } from './parseScript.ts';
import type { ShellWord } from './shellWord.ts';

/** What the text shows of a command's input. It serves only to find categories, as in `echo 'iptables -F' | sh`. */
export interface Input {
  /** The input itself, if it is written out. */
  text?: string;
  /** Words that the stage before may print, such as the names that `find` looks for. */
  hints: ShellWord[];
}

export function inputOf({ redirects, pipedFrom }: SimpleCommand): Input {
  const [program, ...rest] = pipedFrom?.words ?? [];
  const hints = rest.filter(({ value }) => !value.startsWith('-'));
  const document = [...redirects, ...(pipedFrom?.redirects ?? [])].find(({ operator }) => operator.startsWith('<<'));
  if (document) return { text: document.target.value, hints };
  if (program?.value !== 'echo' && program?.value !== 'printf') return { hints };
  const printed = rest.map(({ value }) => value).filter((word) => !/^-[neE]+$/.test(word));
  return { text: printed.join(' ').replaceAll('\\n', '\n'), hints };
}
