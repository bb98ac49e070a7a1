import { mkdir, readdir, rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { glob } from 'tinyglobby';
import { runToEnd } from '../processes/runToEnd.ts';

/** Unpacks the packages into `folder`, with whichever of their dependencies this system lacks. */
export async function unpackDebianPackages(packages: string[], folder: string, signal?: AbortSignal): Promise<void> {
  const aptFolder = join(folder, '.apt');
  const [lists, archives] = [join(aptFolder, 'lists'), join(aptFolder, 'archives')];
  for (const path of [lists, archives]) await mkdir(join(path, 'partial'), { recursive: true });

  // With lists and a cache of its own, apt needs no root and leaves the system's state alone.
  const settings = [
    `Dir::State::Lists=${lists}`,
    `Dir::Cache=${aptFolder}`,
    `Dir::Cache::Archives=${archives}`,
    'Debug::NoLocking=1',
    'Acquire::Languages=none',
    'Acquire::Retries=1',
  ];
  const apt = (...args: string[]): Promise<string> =>
    runToEnd('apt-get', ['--quiet', '--yes', ...settings.flatMap((setting) => ['-o', setting]), ...args], { signal });

  // One unreachable third-party source fails the update, though the packages may come from another.
  const updateFailure = await apt('update').then(
    () => undefined,
    (error: unknown) => error,
  );
  await apt('install', '--download-only', '--reinstall', '--no-install-recommends', ...packages).catch(
    (error: unknown) => Promise.reject(updateFailure ?? error),
  );

  for (const file of await readdir(archives)) {
    if (file.endsWith('.deb')) await runToEnd('dpkg', ['--extract', join(archives, file), folder], { signal });
  }
  await rm(aptFolder, { recursive: true });
}

/** The `LD_LIBRARY_PATH` that programs unpacked in `folder` need. */
export async function debianLibraryPath(folder: string): Promise<string> {
  // A library's private folder, such as pulseaudio's, is named inside it by an absolute path that does not exist here.
  const patterns = ['{usr/,}lib', '{usr/,}lib/*-linux-*', 'usr/lib/*-linux-*/*'];
  const folders = await glob(patterns, {
    cwd: folder,
    onlyDirectories: true,
    expandDirectories: false,
    absolute: true,
  });
  return folders.sort().join(delimiter);
}
