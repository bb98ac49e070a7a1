import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { glob } from 'tinyglobby';
import { CHECKOUT } from './checkout.ts';

const DIST = join(CHECKOUT, 'dist');

// Bundled CommonJS packages expect these, and an ES module has none of them.
const COMMONJS_GLOBALS = `import { createRequire as createBundleRequire } from 'node:module';
const require = createBundleRequire(import.meta.url);
var __filename = import.meta.filename, __dirname = import.meta.dirname;`;

/** Bundles each `<workspace>/src/main.ts`, with its dependencies, to `dist/<workspace>.mjs`. */
export async function bundleProcesses(): Promise<void> {
  const entries = await glob(['*/src/main.ts', '!{agent,bench,e2e,web}/**'], { cwd: CHECKOUT });
  const { outputFiles } = await build({
    absWorkingDir: CHECKOUT,
    entryPoints: entries.map((entry) => ({ in: entry, out: entry.replace('/src/main.ts', '') })),
    outdir: DIST,
    outExtension: { '.js': '.mjs' },
    chunkNames: 'chunks/[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    banner: { js: COMMONJS_GLOBALS },
    keepNames: true, // Logs name an error by its class.
    external: ['*.node'], // Native add-ons are optional speed-ups, loaded in a try block.
    logLevel: 'error',
    write: false,
  });

  await mkdir(join(DIST, 'chunks'), { recursive: true });
  for (const { path, contents } of outputFiles) {
    // Another copy may be starting a worker from these files right now.
    await writeFile(`${path}.new`, contents);
    await rename(`${path}.new`, path);
  }
  const current = new Set(outputFiles.map(({ path }) => path));
  for (const path of await glob(['*.mjs', 'chunks/*'], { cwd: DIST, absolute: true })) {
    if (!current.has(path)) await rm(path);
  }
}
