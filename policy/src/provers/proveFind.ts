import { list } from '../list.ts';
import { objection, quoted, type Objection } from '../objection.ts';
import type { Finding } from '../reads/rule.ts';
import { reason } from '../reasons.ts';

const ALONE = new Set(
  list(`( ) ! , -not -a -and -o -or -depth -xdev -mount -daystart -follow -noleaf -nowarn -ignore_readdir_race -empty
    -readable -writable -executable -nouser -nogroup -true -false -print -print0 -ls -prune -quit`),
);
const WITH_VALUE = new Set(
  list(`-maxdepth -mindepth -regextype -name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -type
    -xtype -size -perm -user -group -uid -gid -links -inum -samefile -fstype -context -amin -cmin -mmin -atime -ctime -mtime
    -used -newer -anewer -cnewer -printf`),
);
const NEWER_THAN = /^-newer[aBcm][aBcmt]$/;

/** Programs that show only names and sizes, with the options that they may be given. None of these opens a file. */
const LISTING_OPTIONS = new Map([
  ['ls', /^(-[aAdFhiklnrsSt1Z]+|--(full-time|time-style=[\w-]+|human-readable))$/],
  ['du', /^(-[abchkmsSx]+|-d\d+|--(max-depth=\d+|apparent-size|inodes|time))$/],
  ['stat', /^(-[Lt]|-c|--(format|printf)(=.*)?|[^-]*%.*)$/s],
  ['basename', /^-a$/],
  ['dirname', /^-z$/],
  ['readlink', /^-[fe]$/],
  ['realpath', /^-e$/],
]);

/** A `+` ends the command only after `{}`, so that must be its last word. */
function showsOnlyNames([program = '', ...rest]: readonly string[]): boolean {
  const option = LISTING_OPTIONS.get(program.replace(/^(\/usr)?\/bin\//, ''));
  return option !== undefined && rest.at(-1) === '{}' && rest.slice(0, -1).every((word) => option.test(word));
}

/** Proves that the arguments of `find` are start paths, then only tests and actions that print. */
export function proveFind(words: readonly string[]): Finding {
  const expressionStart = words.findIndex((word) => /^(-(?![HLP]$)|[(!]$)/.test(word));
  const objections: Objection[] = [];
  for (let index = expressionStart < 0 ? words.length : expressionStart; index < words.length; index++) {
    const word = words[index] ?? '';
    if (WITH_VALUE.has(word) || NEWER_THAN.test(word)) {
      index++;
    } else if (/^-(exec|ok)(dir)?$/.test(word)) {
      const start = index + 1;
      while (index < words.length && !/^[;+]$/.test(words[index] ?? '')) index++;
      const isListing = word === '-exec' && index < words.length && showsOnlyNames(words.slice(start, index));
      if (!isListing) objections.push(objection(reason('policy.find.runs', { action: word })));
    } else if (/^-(delete|fprint0?|fprintf|fls)$/.test(word)) {
      objections.push(objection(reason('policy.find.changes', { action: word }), 'filesystem'));
    } else if (!ALONE.has(word) && objections.length === 0) {
      objections.push(objection(reason('policy.find.unknown', { word: quoted(word) })));
    }
  }
  return { objections };
}
