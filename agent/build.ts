// Writes dist/agent/nythronix-agent.cjs. It is CommonJS because a Node single executable can hold nothing else.
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';

const { outputFiles } = await build({
  entryPoints: [join(import.meta.dirname, 'src/main.ts')],
  outfile: join(import.meta.dirname, '../dist/agent/nythronix-agent.cjs'),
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
});

for (const { path, contents } of outputFiles) {
  await mkdir(dirname(path), { recursive: true });
  // A gateway may be serving the old file right now.
  await writeFile(`${path}.new`, contents);
  await rename(`${path}.new`, path);
}
