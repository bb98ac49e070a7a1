import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { copyKoffi, KOFFI_BESIDE_BUNDLE } from './agentKoffi.ts';
import { CHECKOUT } from './checkout.ts';
import { LEAN_BUNDLE, narrowed, publish } from './leanBundle.ts';
import { bundleSqlParsers, sqlParsersIn } from './sqlParsers.ts';

const DIST = join(CHECKOUT, 'dist/agent');

/** Each bundle's entry point, by its file's name. */
const ENTRIES = { 'nythronix-agent.cjs': 'agent/src/main.ts', 'nythronix-files.cjs': 'agent/src/reads/fileThread.ts' };

/** Writes `dist/agent`: the agent's bundles, koffi's binaries, and the script that installs them. */
export async function bundleAgent(): Promise<void> {
  await mkdir(DIST, { recursive: true });
  await copyKoffi(DIST);
  await bundleSqlParsers(DIST);
  for (const [name, entry] of Object.entries(ENTRIES)) {
    const { outputFiles } = await build({
      ...LEAN_BUNDLE,
      plugins: [...LEAN_BUNDLE.plugins, KOFFI_BESIDE_BUNDLE, sqlParsersIn('__dirname')],
      absWorkingDir: CHECKOUT,
      entryPoints: [entry],
      format: 'cjs',
      minifySyntax: true,
    });
    await publish(join(DIST, name), narrowed(outputFiles[0]!.text));
  }
  await publish(join(DIST, 'install.sh'), await readFile(join(CHECKOUT, 'agent/install.sh'), 'utf8'));
}
