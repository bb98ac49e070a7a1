import { globMatcher, hasWildcard, unescapeGlob, wildcardMatcher } from '../shell/glob.ts';
import {
  CODE_FILE,
  HOME_FOLDERS,
  LOG_FILE,
  OWN_LOCATIONS,
  PUBLIC_FILES,
  SECRET_LOCATIONS,
  SECRET_WORD,
  SYSTEM_FOLDER,
} from './locations.ts';
import { spellingsOf } from './spellingsOf.ts';

export interface PathUse {
  path: string;
  /** The path is a glob that has not been expanded yet. */
  isGlob?: boolean;
  /** Everything below the path is read too. */
  isTree?: boolean;
}

interface Location {
  isFixed: boolean;
  segments: { sample: string; matches: (name: string) => boolean }[];
}

/** One name of a path. With `matches`, it is a glob. */
interface Segment {
  text: string;
  matches?: (name: string) => boolean;
}

const own = OWN_LOCATIONS.map(toLocation);
const builtIn = SECRET_LOCATIONS.map(toLocation);
const publicFiles = PUBLIC_FILES.map(toLocation);
const homes = HOME_FOLDERS.map(toLocation);

const NOTABLE_NAME = lastNamesOf([...OWN_LOCATIONS, ...SECRET_LOCATIONS]);
const SECRET_WORD_IN_ANY_CASE = new RegExp(SECRET_WORD, 'i');

/** A glob such as `*`, `s*` or `*.json` could match a secret anywhere. Only the agent can tell whether it does. */
const UNAIMED_GLOB = /^\w{0,2}[*?]*(\.\*|\.(json|ya?ml|txt|conf|cnf|ini|xml|php|properties)\*?)?$/;

/** Knows secrets by their paths alone, in any letter case: the built-in ones, and those that an organization adds. */
export class SecretPaths {
  private readonly absolute: Location[];
  private readonly addedNames?: RegExp;
  private lastFolder = { path: '', isNotable: true };

  constructor(addedPaths: readonly string[] = []) {
    this.absolute = [...own, ...addedPaths.map(toLocation)];
    if (addedPaths.length > 0) this.addedNames = lastNamesOf(addedPaths);
  }

  /** Whether the use would read a secret. A relative path is taken from `directory` or, with none, from the root. */
  isReachedBy(use: PathUse, directory?: string): boolean {
    if (use.isGlob || use.isTree || /^~|^\/proc\//.test(use.path)) return this.meetsLocation(use, directory);
    const nameAt = use.path.lastIndexOf('/') + 1;
    const folder = use.path.startsWith('/')
      ? use.path.slice(0, nameAt)
      : `${directory ?? ''}/${use.path.slice(0, nameAt)}`;
    return this.mayBeSecret(folder, use.path.slice(nameAt)) && this.meetsLocation(use, directory);
  }

  /** A quick test for the thousands of files of a search: a secret path has a name that some location ends with. */
  mayBeSecret(folder: string, name: string): boolean {
    if (folder !== this.lastFolder.path) {
      const isNotable =
        !folder.startsWith('/') || folder.split('/').some((one) => one !== '' && this.endsLocation(one));
      this.lastFolder = { path: folder, isNotable };
    }
    return this.lastFolder.isNotable || this.endsLocation(name) || SECRET_WORD_IN_ANY_CASE.test(name);
  }

  private endsLocation(name: string): boolean {
    return NOTABLE_NAME.test(name) || this.addedNames?.test(name) === true;
  }

  private meetsLocation(use: PathUse, directory?: string): boolean {
    return spellingsOf(use.path.toLowerCase(), directory?.toLowerCase()).some((names) => {
      const path = names.map((name) => toSegment(name, use.isGlob));
      if (this.absolute.some((location) => isWithin(path, location))) return true;
      if (use.isTree && [this.absolute, builtIn, homes].some((group) => group.some((one) => isAbove(path, one)))) {
        return true;
      }
      const isSecret = (!use.isTree && isNamedSecret(names)) || builtIn.some((location) => isWithin(path, location));
      return isSecret && !isPublic(path);
    });
  }
}

/** Matches every name that one of the locations may end with, and those that are no names: `.`, `..` and none. */
function lastNamesOf(patterns: readonly string[]): RegExp {
  const names = patterns.map((pattern) => namesIn(pattern).at(-1) ?? '');
  const sources = names.map((name) => name.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*'));
  // With the endings under one `.*`, a name is scanned once and not once for each.
  const endings = sources.filter((source) => source.startsWith('.*')).map((source) => source.slice(2));
  const wholes = sources.filter((source) => !source.startsWith('.*'));
  return new RegExp(`^(?:\\.{0,2}|${wholes.join('|')})$|(?:${endings.join('|') || '\\0'})$`, 'is');
}

function namesIn(pattern: string): string[] {
  const names = pattern.trim().toLowerCase().replace(/^~\//, '').split('/');
  return names.filter((name) => name !== '' && name !== '.' && name !== '**');
}

function toLocation(pattern: string): Location {
  return {
    isFixed: pattern.trim().startsWith('/'),
    segments: namesIn(pattern).map((name) => ({ sample: name.replaceAll('*', ''), matches: nameMatcher(name) })),
  };
}

/** Most names fail on the pattern's first or last letters, which keeps a walk over many files quick. */
function nameMatcher(pattern: string): (name: string) => boolean {
  if (!pattern.includes('*')) return (name) => name === pattern;
  const pieces = pattern.split('*');
  const matches = wildcardMatcher(pattern.replace(/[\\?[]/g, '\\$&'));
  return (name) => pieces.every((piece) => name.includes(piece)) && matches(name);
}

function toSegment(name: string, isGlob = false): Segment {
  if (!isGlob) return { text: name };
  return hasWildcard(name) ? { text: name, matches: globMatcher(name) } : { text: unescapeGlob(name) };
}

/** Whether the path's names from `start` on agree with the location's, as far as both go. */
function agrees(path: Segment[], start: number, { segments, isFixed }: Location): boolean {
  return segments.every(({ sample, matches }, offset) => {
    const segment = path[start + offset];
    if (!segment || matches(segment.text)) return true;
    if (!segment.matches?.(sample)) return false;
    return isFixed || offset > 0 || !UNAIMED_GLOB.test(segment.text) || segment.text === '.*';
  });
}

function isWithin(path: Segment[], location: Location): boolean {
  const lastStart = path.length - location.segments.length;
  for (let start = 0; start <= (location.isFixed ? Math.min(0, lastStart) : lastStart); start++) {
    if (agrees(path, start, location)) return true;
  }
  return false;
}

function isAbove(path: Segment[], location: Location): boolean {
  if (location.isFixed) return path.length <= location.segments.length && agrees(path, 0, location);
  // Of the folders that may lie anywhere, only hidden ones such as `.kube` are known to hold a secret.
  const isHiddenFolder = location.segments.length > 1 && location.segments[0]?.sample.startsWith('.') === true;
  return isHiddenFolder && path.length > 0 && agrees(path, path.length - 1, location);
}

function isNamedSecret(names: readonly string[]): boolean {
  const name = names.at(-1) ?? '';
  return SECRET_WORD.test(name) && !CODE_FILE.test(name) && !SYSTEM_FOLDER.test(names.join('/'));
}

function isPublic(path: Segment[]): boolean {
  const literal = path.map(({ text }) => ({ text }));
  const name = path.at(-1)?.text ?? '';
  const mayHoldKey =
    name.endsWith('.pem') &&
    (name.includes('key') || path.some(({ text }) => text === 'private' || text.startsWith('.')));
  if (path[0]?.text === 'proc' || mayHoldKey) return false;
  if (LOG_FILE.test(name)) return true;
  return publicFiles.some((location) => {
    const start = path.length - location.segments.length;
    return (location.isFixed ? start === 0 : start >= 0) && agrees(literal, start, location);
  });
}
