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

const INSTALL = `printf '#!/bin/sh\\nexit 101\\n' > /usr/sbin/policy-rc.d; chmod +x /usr/sbin/policy-rc.d; mount -t proc none /proc; ip link set lo up
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends -o Dpkg::Options::=--force-unsafe-io "$@"`;

/** Adds packages whose dependencies only apt can work out. Their set-up has no network, and starts no server. */
export async function addPackages(root: string, packages: string[]) {
  const apt = ['apt-get', 'install', '-y', '--no-install-recommends', '--download-only'];
  await runToEnd('unshare', ['--mount', 'chroot', root, ...apt, ...packages]);
  const namespaces = ['--mount', '--pid', '--net', '--uts', '--ipc', '--fork'];
  await runToEnd('unshare', [...namespaces, 'chroot', root, 'sh', '-c', INSTALL, 'sh', ...packages]);
}
