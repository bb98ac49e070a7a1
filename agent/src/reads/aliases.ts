import type { Filter } from '../system/filterPipe.ts';
import { byLines } from './filters.ts';

/** Spelled as nobody would, so that the same path in a log is left alone. */
const START = '/dev/./fd/';
const ALIAS = /(\/dev\/\.\/fd\/(?:\.\/)*\d+)(?:([^\n]{0,20}?)No such file or directory)?/g;
/** No process has a descriptor this high. */
const FIRST_UNUSED_FD = 1_000_000;
const MAX_LINE_BYTES = 64 * 1024;

/** The paths under which a pipeline's programs open the descriptors that they are handed, and the way back. */
export class Aliases {
  readonly #files = new Map<string, { name: string; error?: string }>();

  get areUsed(): boolean {
    return this.#files.size > 0;
  }

  of(fd: number, name: string, error?: string): string {
    let folder = START;
    while (this.#files.has(folder + fd)) folder += './';
    this.#files.set(folder + fd, { name: Buffer.from(name).toString('latin1'), error });
    return folder + fd;
  }

  /** For a file that could not be opened. The program complains in its own words, and can't open it either. */
  ofFailure(name: string, error: string): string {
    return this.of(FIRST_UNUSED_FD + this.#files.size, name, error);
  }

  /** Puts the real names, and the real errors, back into what a program prints. */
  restorer(): Filter {
    const restore = (whole: string, alias: string, gap?: string): string => {
      const file = this.#files.get(alias);
      if (!file) return whole;
      return gap === undefined ? file.name : file.name + gap + (file.error ?? 'No such file or directory');
    };
    return byLines(
      (lines) =>
        lines.includes(START) ? Buffer.from(lines.toString('latin1').replace(ALIAS, restore), 'latin1') : lines,
      MAX_LINE_BYTES,
    );
  }
}
