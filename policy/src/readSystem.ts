import type { Objection } from './objection.ts';
import type { SecretPaths } from './secrets/secretPaths.ts';
import type { Tuning } from './tuning.ts';

/** The machine, as `resolveStage` needs to see it. `localSystem` is the real one. */
export interface ReadSystem {
  /** Where the command starts, and what `~` means: both absolute. */
  cwd: string;
  home: string;
  tuning?: Partial<Tuning>;
  /** What bash would expand the pattern to in that folder, sorted. Undefined if that is too much to look through. */
  glob(pattern: string, cwd: string): string[] | undefined;
  /** What an absolute path leads to, or undefined if nothing is there. */
  follow(path: string): Target | undefined;
  /** Every file below a real path. Undefined if there are too many, or some can't be followed. */
  filesBelow(path: string, options: { followsLinks: boolean }): FoundFile[] | undefined;
  /** An objection to the first of these real paths that is, or may be, another name of a secret file. */
  hardLinkObjection(realPaths: string[], secrets: SecretPaths): Objection | undefined;
  /** A name's addresses. It throws if there are none. */
  lookUp(name: string): Promise<string[]>;
  /** The names of the content filters that git would use in that folder. Undefined if git can't tell. */
  gitFilters(directory: string): Promise<string[] | undefined>;
  /** What git prints in that folder: nothing if it refuses, and undefined if it gives no whole answer. */
  git(directory: string, words: string[]): Promise<string | undefined>;
}

export interface Target {
  /** With every symlink resolved. */
  realPath: string;
  /** `special` is a pipe, a socket or a device. */
  kind: 'file' | 'folder' | 'special';
}

export interface FoundFile extends Target {
  /** The name that a walk meets it under, which for a symlink is not the end of `realPath`. */
  name: string;
  /** The real folder that holds it under that name, unless it was met through a symlink. */
  folder?: string;
}
