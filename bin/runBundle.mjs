import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** Runs a workspace's bundle. Only a checkout that was never set up lacks it. */
export async function runBundle(workspace, setUpArgs) {
  const bundle = new URL(`../dist/${workspace}.mjs`, import.meta.url);
  if (!existsSync(bundle)) {
    const { spawnSync } = await import('node:child_process');
    const setUp = fileURLToPath(new URL('../deploy/setup/setUp.mjs', import.meta.url));
    const { status } = spawnSync(process.execPath, [setUp, ...setUpArgs], { stdio: 'inherit' });
    if (status !== 0) process.exit(status ?? 1);
  }
  await import(bundle.href);
}
