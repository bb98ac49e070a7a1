import { execFile, type ExecFileException } from 'node:child_process';
import type { Dirent } from 'node:fs';
import { lstat, opendir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { FoundFile, ReadSystem } from './readSystem.ts';
import { globMatcher, hasWildcard, unescapeGlob } from './shell/glob.ts';
import { SYSTEM_PATH } from './systemPath.ts';

export interface LocalSystemOptions extends Pick<ReadSystem, 'cwd' | 'home' | 'tuning'> {
  /** The arguments that run a program as reads run: git must be asked with the same user and the same groups. */
  asReader?: (argv: string[]) => string[];
  /** How many directory entries one glob or one walk may look at. */
  maxEntries?: number;
  signal?: AbortSignal;
}

const DEFAULT_MAX_ENTRIES = 50_000;
const GIT_TIMEOUT_MS = 5000;
const NO_MATCH_EXIT_CODE = 1;
const NOT_INSTALLED_CODES = ['ENOENT', 127];

/** This machine's files, for `resolveStage`. It is the only part of the policy that does I/O. */
export function localSystem(options: LocalSystemOptions): ReadSystem {
  const { cwd, home, tuning } = options;
  return {
    cwd,
    home,
    tuning,
    realpath: (path) => orNothing(realpath(path)),
    glob: (pattern, directory) => glob(pattern, directory, boundedLister(options)),
    filesBelow: (path, { followsLinks }) => filesBelow(path, followsLinks, boundedLister(options)),
    gitFilters: (directory) => gitFilters(directory, options),
  };
}

/** Lists a folder, or gives undefined once the entries of all the folders so far pass the limit. */
type Lister = (directory: string) => Promise<Dirent[] | undefined>;

/** What this process can't reach, the read can't reach either. Any other failure must not pass for "no secret". */
async function orNothing<Value>(attempt: Promise<Value>): Promise<Value | undefined> {
  try {
    return await attempt;
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ESRCH'].includes(code)) return undefined;
    throw error;
  }
}

function boundedLister({ maxEntries = DEFAULT_MAX_ENTRIES, signal }: LocalSystemOptions): Lister {
  let seen = 0;
  return async (directory) => {
    signal?.throwIfAborted();
    const entries: Dirent[] = [];
    for await (const entry of (await orNothing(opendir(directory, { bufferSize: 256 }))) ?? []) {
      if (++seen > maxEntries) return undefined;
      entries.push(entry);
    }
    return entries;
  };
}

async function glob(pattern: string, cwd: string, list: Lister): Promise<string[] | undefined> {
  const base = pattern.startsWith('/') ? '' : `${cwd}/`;
  const segments = pattern.split('/');
  let paths = [''];
  for (const [index, segment] of segments.entries()) {
    const separator = index < segments.length - 1 ? '/' : '';
    if (!hasWildcard(segment)) {
      paths = paths.map((path) => path + unescapeGlob(segment) + separator);
      continue;
    }
    const matches = globMatcher(segment);
    const next: string[] = [];
    for (const path of paths) {
      const entries = await list(base + path);
      if (!entries) return undefined;
      for (const { name } of entries) if (matches(name)) next.push(path + name + separator);
    }
    paths = next;
  }
  const found = await Promise.all(paths.map((path) => orNothing(lstat(base + path))));
  return paths.filter((_, index) => found[index]).toSorted();
}

async function filesBelow(root: string, followsLinks: boolean, list: Lister): Promise<FoundFile[] | undefined> {
  const files: FoundFile[] = [];
  // A set grows while it is iterated, and never holds a folder twice, so loops of links end.
  const directories = new Set([root]);
  for (const directory of directories) {
    const entries = await list(directory);
    if (!entries) return undefined;
    for (const entry of entries) {
      const path = join(directory, entry.name);
      if (entry.isSymbolicLink() && !followsLinks) continue;
      // A name that is not UTF-8 can't be followed from here, though the read would follow it.
      if (!entry.isFile() && entry.name.includes('\uFFFD')) return undefined;
      const realPath = entry.isSymbolicLink() ? await orNothing(realpath(path)) : path;
      if (realPath === undefined) continue;
      const target = entry.isSymbolicLink() ? await orNothing(stat(realPath)) : entry;
      if (target?.isDirectory()) directories.add(realPath);
      else files.push({ name: entry.name, realPath });
    }
  }
  return files;
}

async function gitFilters(directory: string, options: LocalSystemOptions): Promise<string[] | undefined> {
  const { home, signal, asReader = (argv): string[] => argv } = options;
  const git = ['git', '-c', 'safe.directory=*', '-C', directory];
  const [program = '', ...args] = asReader([...git, 'config', '--null', '--name-only', '--get-regexp', '^filter\\.']);
  const env = { PATH: SYSTEM_PATH, HOME: home };
  const { error, stdout } = await new Promise<{ error: ExecFileException | null; stdout: string }>((resolve) => {
    execFile(program, args, { env, signal, timeout: GIT_TIMEOUT_MS }, (error, stdout) => resolve({ error, stdout }));
  });
  if (error && error.code !== NO_MATCH_EXIT_CODE) {
    // With no git or no folder, the read will fail and say why. Any other failure must not pass for "no filters".
    return NOT_INSTALLED_CODES.includes(error.code ?? '') || !(await orNothing(stat(directory))) ? [] : undefined;
  }
  const keys = stdout.split('\0').filter(Boolean);
  return [...new Set(keys.map((key) => key.slice('filter.'.length, key.lastIndexOf('.'))))];
}
