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

/** A glob such as `*`, `s*` or `*.json` could match a secret anywhere. Only the agent can tell whether it does. */
const UNAIMED_GLOB = /^\w{0,2}[*?]*(\.\*|\.(json|ya?ml|txt|conf|cnf|ini|xml|php|properties)\*?)?$/;

/** Knows secrets by their paths alone, in any letter case: the built-in ones, and those that an organization adds. */
export class SecretPaths {
  private readonly absolute: Location[];

  constructor(addedPaths: readonly string[] = []) {
    this.absolute = [...own, ...addedPaths.map(toLocation)];
  }

  /** Whether the use would read a secret. A relative path is taken from `directory` or, with none, from the root. */
  isReachedBy(use: PathUse, directory?: string): boolean {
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

function toLocation(pattern: string): Location {
  const names = pattern.trim().toLowerCase().replace(/^~\//, '').split('/');
  return {
    isFixed: names[0] === '',
    segments: names
      .filter((name) => name !== '' && name !== '.' && name !== '**')
      .map((name) => ({ sample: name.replaceAll('*', ''), matches: nameMatcher(name) })),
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
