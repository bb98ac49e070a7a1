import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';

/** The paths of the checkout's files that git does not ignore, committed or not. */
export async function sourceFiles() {
  const gitDir = join(temporaryFolder(), '.git'); // A download of the sources has none of its own.
  await runToEnd('git', ['init', '--quiet', '--bare', gitDir]);
  const list = ['--git-dir', gitDir, '--work-tree', '.', 'ls-files', '-z', '--others', '--exclude-standard'];
  return (await runToEnd('git', list, { cwd: CHECKOUT }))
    .split('\0')
    .filter((path) => path && existsSync(join(CHECKOUT, path)));
}

/** A new git repository with the sources as they are now: what a fresh clone would hold. */
export async function sourceRepository() {
  const folder = join(temporaryFolder(), 'nythronix');
  for (const path of await sourceFiles()) cpSync(join(CHECKOUT, path), join(folder, path));
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgSign=false'];
  for (const args of [['init'], ['add', '.'], ['commit', '--message', 'Sources']]) {
    await runToEnd('git', [...identity, ...args], { cwd: folder });
  }
  return folder;
}
