import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import which from 'which';
import { withLock } from '../../setup/lock.mjs';
import { messageOf } from '@nythronix/kit/common/errors';
import { runToEnd } from '../processes/runToEnd.ts';
import { withProgress } from '../withProgress.ts';
import { installCommand, type PackageManager } from './installCommand.ts';
import { debianLibraryPath, unpackDebianPackages } from './unpackDebianPackages.ts';

/** A program, and the packages that hold it. */
export interface ProgramSource {
  name: string;
  /** `path` is where the packages put it, such as `usr/sbin/nginx`. */
  debian?: { packages: string[]; path: string };
  condaForge?: string[];
  /** What a person is told when it cannot be fetched: the packages to install, and any other way out. */
  byHand?: { packages: Partial<Record<PackageManager, string>>; otherwise?: string };
  /** Tells whether a copy on PATH will do. */
  accepts?(path: string): Promise<boolean>;
}

export interface Program {
  path: string;
  /** What its environment needs on top of the usual one. */
  env: Record<string, string>;
}

interface PackageSource {
  title: string;
  tool: string;
  folder: string;
  install(signal?: AbortSignal): Promise<unknown>;
  program(): Promise<Program>;
}

// Servers are often installed outside an ordinary user's PATH.
const searchPath = (): string => [process.env.PATH, '/usr/local/sbin', '/usr/sbin', '/sbin'].join(delimiter);

/**
 * Finds a program on PATH, or else gets it from Debian or conda-forge into the user's cache folder.
 * It needs no root, and changes nothing outside that folder.
 */
export async function findProgram(source: ProgramSource, signal?: AbortSignal): Promise<Program> {
  return (await findAnyProgram([source], signal)).program;
}

/** As `findProgram`, for programs that can stand in for each other. One that is present wins, then the earliest. */
export async function findAnyProgram<Source extends ProgramSource>(
  sources: Source[],
  signal?: AbortSignal,
): Promise<{ source: Source; program: Program }> {
  for (const source of sources) {
    const program = await findPresentProgram(source);
    if (program) return { source, program };
  }
  const failures: string[] = [];
  for (const source of sources) {
    for (const packages of packageSources(source)) {
      if (!(await which(packages.tool, { nothrow: true }))) continue;
      try {
        await installOnce(source.name, packages, signal);
        return { source, program: await packages.program() };
      } catch (error) {
        signal?.throwIfAborted();
        failures.push(`From ${packages.title}: ${messageOf(error)}`);
      }
    }
  }
  throw new Error([...failures, await adviceFor(sources[0]!)].join('\n'));
}

/** Looks on PATH and in the cache, and downloads nothing. */
async function findPresentProgram(source: ProgramSource): Promise<Program | undefined> {
  const path = await which(source.name, { path: searchPath(), nothrow: true });
  if (path && (!source.accepts || (await source.accepts(path)))) return { path, env: {} };
  return packageSources(source).find(isInstalled)?.program();
}

function packageSources({ name, debian, condaForge }: ProgramSource): PackageSource[] {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'nythronix');
  const sources: PackageSource[] = [];
  if (debian) {
    const folder = join(cache, 'debian', name);
    sources.push({
      title: "Debian's packages",
      tool: 'apt-get',
      folder,
      install: (signal) => unpackDebianPackages(debian.packages, folder, signal),
      program: async () => ({
        path: join(folder, debian.path),
        env: { LD_LIBRARY_PATH: await debianLibraryPath(folder) },
      }),
    });
  }
  if (condaForge) {
    const folder = join(cache, 'conda-forge', name);
    const options = ['--yes', '--root-prefix', join(cache, 'micromamba'), '--override-channels', '-c', 'conda-forge'];
    sources.push({
      title: 'conda-forge',
      tool: 'micromamba',
      folder,
      install: (signal) => runToEnd('micromamba', ['create', ...options, '-p', folder, ...condaForge], { signal }),
      program: async () => ({ path: join(folder, 'bin', name), env: {} }),
    });
  }
  return sources;
}

const installedMark = ({ folder }: PackageSource): string => join(folder, '.installed');

function isInstalled(packages: PackageSource): boolean {
  return existsSync(installedMark(packages));
}

async function installOnce(name: string, packages: PackageSource, signal?: AbortSignal): Promise<void> {
  const install = async (): Promise<void> => {
    if (isInstalled(packages)) return;
    await rm(packages.folder, { recursive: true, force: true });
    await withProgress(`Getting ${name} from ${packages.title}`, () => packages.install(signal));
    await writeFile(installedMark(packages), '');
  };
  await withLock(`${packages.folder}.lock`, install, signal);
}

async function adviceFor({ name, debian, byHand }: ProgramSource): Promise<string> {
  const command = await installCommand({ 'apt-get': debian?.packages.join(' '), ...byHand?.packages }, searchPath());
  const advice = command ? `Install it with: ${command}` : 'Install it, and put it on PATH.';
  return [`Could not get ${name}. ${advice}`, byHand?.otherwise].filter(Boolean).join('\n');
}
