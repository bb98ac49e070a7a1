// Writes dist/agent: the agent as one file, and the script that installs it.
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';

const DIST = join(import.meta.dirname, '../dist/agent');

const { outputFiles } = await build({
  entryPoints: [join(import.meta.dirname, 'src/main.ts')],
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20.19',
  // Node keeps the source in memory for as long as it runs.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'eof',
  logLevel: 'error',
  write: false,
  plugins: [
    {
      name: "leave out zod's translations",
      setup: (plugin) => plugin.onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({ contents: 'export {}' })),
    },
  ],
});

// esbuild leaves regular expressions as they are, and one wide character doubles what the source takes in memory.
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
await publish('nythronix-agent.cjs', outputFiles[0]!.text.replace(/[\u0080-\uffff]/g, escaped));
await publish('install.sh', await readFile(join(import.meta.dirname, 'install.sh'), 'utf8'));

/** A gateway may be serving the old file right now. */
async function publish(name: string, text: string): Promise<void> {
  await mkdir(DIST, { recursive: true });
  await writeFile(join(DIST, `${name}.new`), text);
  await rename(join(DIST, `${name}.new`), join(DIST, name));
}
