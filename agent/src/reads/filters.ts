import type { Filter } from '../system/filterPipe.ts';

const NEWLINE = 0x0a;

/** One filter after another. */
export function chained(filters: Filter[]): Filter | undefined {
  if (filters.length <= 1) return filters[0];
  return {
    push: (bytes) => filters.reduce((passed, filter) => filter.push(passed), bytes),
    end: () =>
      filters.reduce<Uint8Array>(
        (passed, filter) => Buffer.concat([filter.push(passed), filter.end()]),
        Buffer.alloc(0),
      ),
  };
}

/** Rewrites whole lines, a batch at a time. A line that outgrows the limit is rewritten in parts. */
export function byLines(rewrite: (lines: Buffer) => Uint8Array, maxLineBytes: number): Filter {
  let held = Buffer.alloc(0);
  return {
    push(bytes) {
      const all = Buffer.concat([held, bytes]);
      const wholeLength = all.lastIndexOf(NEWLINE) + 1;
      // With `-Z` or `-z`, NULs end the lines.
      const cut = all.length - wholeLength > maxLineBytes ? all.lastIndexOf(0) + 1 || all.length : wholeLength;
      held = all.subarray(cut);
      return rewrite(all.subarray(0, cut));
    },
    end: () => rewrite(held),
  };
}

/** Masks each line with a function of the line as Latin-1, which maps bytes to characters one to one. */
export function maskingLines(mask: (line: string) => string): Filter {
  const rewrite = (lines: Buffer): Buffer => Buffer.from(lines.toString('latin1').replace(/[^\n]+/g, mask), 'latin1');
  return byLines(rewrite, 2 ** 20);
}
