import type { Tuning } from './tuning.ts';

/** The machine, as `resolveStage` needs to see it. `localSystem` is the real one. */
export interface ReadSystem {
  /** Where the command starts, and what `~` means: both absolute. */
  cwd: string;
  home: string;
  tuning?: Partial<Tuning>;
  /** What bash would expand the pattern to in that folder, sorted. Undefined if that is too much to look through. */
  glob(pattern: string, cwd: string): Promise<string[] | undefined>;
  /** The absolute path with every symlink resolved, or undefined if nothing is there. */
  realpath(path: string): Promise<string | undefined>;
  /** Every file below a real path. Undefined if there are too many, or some can't be followed. */
  filesBelow(path: string, options: { followsLinks: boolean }): Promise<FoundFile[] | undefined>;
  /** The names of the content filters that git would use in that folder. Undefined if git can't tell. */
  gitFilters(directory: string): Promise<string[] | undefined>;
}

export interface FoundFile {
  /** The name that a walk meets it under, which for a symlink is not the end of `realPath`. */
  name: string;
  realPath: string;
}
