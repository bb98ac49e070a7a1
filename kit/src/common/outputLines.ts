// How a command's output is numbered, so that a worker, a citation and the cabinet mean the same line.
import type { Outcome } from '@nythronix/proto/exec';

/** A longer line counts as several, so that a file of one line can be paged, searched and cited too. */
const LINE = /[^\n]{1,1000}\n?|\n/gu;

export function outputOf({ stdout, stderr }: Pick<Outcome, 'stdout' | 'stderr'>): string {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const [out, errors] = [decoder.decode(stdout), decoder.decode(stderr)];
  return errors ? `${out}${out && !out.endsWith('\n') ? '\n' : ''}[stderr]\n${errors}` : out;
}

/** Each with its line ending, if it has one. */
export function linesOf(text: string): string[] {
  return text.match(LINE) ?? [];
}
