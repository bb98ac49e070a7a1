// Node parses a whole bundle at each start, and keeps its source in memory for as long as it runs.
import { rename, writeFile } from 'node:fs/promises';
import type { BuildOptions } from 'esbuild';

/** Loaded whether or not they are used: zod's translations, and TypeORM's drivers for other databases. */
const UNUSED_MODULE = /zod\/v4\/locales\/index\.js$|typeorm\/driver\/(?!mysql\/)[\w-]+\/\w+Driver\.js$/;

export const LEAN_BUNDLE = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  minifyWhitespace: true,
  // Names are kept, and lines short, so that a stack trace can still be read.
  lineLimit: 500,
  legalComments: 'eof',
  logLevel: 'error',
  write: false,
  plugins: [
    {
      name: 'leave out unused modules',
      setup(plugin) {
        plugin.onLoad({ filter: /(Driver|index)\.js$/ }, ({ path }) =>
          UNUSED_MODULE.test(path) ? { contents: 'export {}' } : undefined,
        );
      },
    },
  ],
} satisfies BuildOptions;

/** esbuild leaves regular expressions as they are, and one wide character doubles what the source takes in memory. */
export function narrowed(source: string): string {
  return source.replace(/[\u0080-\uffff]/g, (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A running copy may be reading the old file right now. */
export async function publish(path: string, content: string | Uint8Array): Promise<void> {
  await writeFile(`${path}.new`, content);
  await rename(`${path}.new`, path);
}
