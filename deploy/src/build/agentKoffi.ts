// The agent confines reads through koffi, a native module. Its machine's CPU need not be the build's, so the binaries
// for both CPUs go beside its bundle.
import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Plugin } from 'esbuild';
import { CHECKOUT } from './checkout.ts';
import { publish } from './leanBundle.ts';

const CPUS = ['x64', 'arm64'];
const CACHE = join(CHECKOUT, 'node_modules/.cache/koffi');
const run = promisify(execFile);

/** Loads the binary at its first use, so that the bundle still starts on a system that has none. */
const LOADER = `
  let native;
  const load = () => (native ??= require(require('node:path').join(__dirname, 'koffi-' + process.platform + '-' + process.arch + '.node')));
  export default new Proxy({}, { get: (_, name) => load()[name] });`;

export const KOFFI_BESIDE_BUNDLE: Plugin = {
  name: 'load koffi from beside the bundle',
  setup(plugin) {
    plugin.onResolve({ filter: /^koffi$/ }, () => ({ path: 'koffi', namespace: 'beside' }));
    plugin.onLoad({ filter: /./, namespace: 'beside' }, () => ({ contents: LOADER, resolveDir: CHECKOUT }));
  },
};

export async function copyKoffi(folder: string): Promise<void> {
  for (const cpu of CPUS) {
    const binary = join(await packageFolder(`@koromix/koffi-linux-${cpu}`), `linux_${cpu}/koffi.node`);
    await publish(join(folder, `koffi-linux-${cpu}.node`), await readFile(binary));
  }
  await publish(join(folder, 'koffi-license.txt'), await readFile(join(CHECKOUT, 'node_modules/koffi/LICENSE.txt')));
}

/** npm installs only this machine's package. Another is fetched once, and held to the lockfile's checksum. */
async function packageFolder(name: string): Promise<string> {
  const installed = join(CHECKOUT, 'node_modules', name);
  if (existsSync(installed)) return installed;
  const lockfile = JSON.parse(await readFile(join(CHECKOUT, 'package-lock.json'), 'utf8')) as {
    packages: Record<string, { version: string; integrity: string }>;
  };
  const { version, integrity } = lockfile.packages[`node_modules/${name}`]!;
  const cached = join(CACHE, `${name.replace('/', '-')}-${version}`);
  if (existsSync(cached)) return cached;

  await mkdir(CACHE, { recursive: true });
  const cwd = await mkdtemp(join(CACHE, 'download-'));
  try {
    // An outer `npm pack` passes its own options down.
    const options = [
      '--prefer-offline',
      '--loglevel=error',
      '--json=false',
      '--dry-run=false',
      `--pack-destination=${cwd}`,
    ];
    const archive = join(cwd, (await run('npm', ['pack', `${name}@${version}`, ...options], { cwd })).stdout.trim());
    if (`sha512-${hash('sha512', await readFile(archive), 'base64')}` !== integrity) {
      throw new Error(`${name}@${version} does not match its checksum in package-lock.json.`);
    }
    await run('tar', ['-xzf', archive], { cwd });
    await rename(join(cwd, 'package'), cached);
    return cached;
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
