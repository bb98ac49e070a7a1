import { join } from 'node:path';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { testProgram } from '@nythronix/e2e/testPrograms';

/** Makes a bare Debian with these packages in a new folder. It needs root, and takes minutes. */
export async function makeDebian(root: string, packages: string[]) {
  const { path, env } = await testProgram('debootstrap');
  const options = ['--variant=minbase', `--include=${packages.join()}`, 'bookworm', root];
  // Its own mounts vanish with the namespace, even if it fails.
  await runToEnd('unshare', ['--mount', '--pid', '--fork', path, ...options], {
    env: { ...process.env, ...env, DEBOOTSTRAP_DIR: join(path, '../../share/debootstrap') },
  });
  return root;
}
