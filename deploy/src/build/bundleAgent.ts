import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { CHECKOUT } from './checkout.ts';
import { LEAN_BUNDLE, narrowed, publish } from './leanBundle.ts';

const DIST = join(CHECKOUT, 'dist/agent');

/** Writes `dist/agent`: the agent as one file, and the script that installs it. */
export async function bundleAgent(): Promise<void> {
  const { outputFiles } = await build({
    ...LEAN_BUNDLE,
    absWorkingDir: CHECKOUT,
    entryPoints: ['agent/src/main.ts'],
    format: 'cjs',
    minifySyntax: true,
  });
  await mkdir(DIST, { recursive: true });
  await publish(join(DIST, 'nythronix-agent.cjs'), narrowed(outputFiles[0]!.text));
  await publish(join(DIST, 'install.sh'), await readFile(join(CHECKOUT, 'agent/install.sh'), 'utf8'));
}
