import type { Sinks } from '../system/runner.ts';

const NOTE =
  'Note: this text is not UTF-8. Convert it, as in `iconv -f cp1251 -t utf-8 FILE`; `grep -a` searches it as it is.\n';
const GREP_GAVE_UP = /binary file (.* )?matches/i;

/** Watches a read's output for text in an older encoding, which a reader would see only as `�`. */
export class EncodingNote {
  readonly sinks: Sinks;
  readonly #output: Sinks;
  readonly #decoder = new TextDecoder();
  #isDue = false;
  #isBinary = false;

  constructor(output: Sinks) {
    this.#output = output;
    this.sinks = {
      stdout: {
        write: (bytes) => {
          const text = this.#decoder.decode(bytes, { stream: true });
          // `cut -c` leaves half a letter at the end of a line, which is no reason for a note.
          this.#isDue ||= /\uFFFD{2}/.test(text) || /\w\uFFFD\w/.test(text) || /^binary file .* matches$/im.test(text);
          this.#isBinary ||= text.includes('\0');
          output.stdout.write(bytes);
        },
      },
      stderr: {
        write: (bytes) => {
          this.#isDue ||= GREP_GAVE_UP.test(Buffer.from(bytes).toString());
          output.stderr.write(bytes);
        },
      },
    };
  }

  /** For a search that can't have matched, since its pattern is UTF-8 and the file is not. */
  require(): void {
    this.#isDue = true;
  }

  end(): void {
    if (this.#isDue && !this.#isBinary) this.#output.stderr.write(Buffer.from(NOTE));
  }
}
