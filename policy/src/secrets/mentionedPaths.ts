import { list } from '../list.ts';
import type { FileRead } from '../reads/rule.ts';
import type { ShellWord } from '../shell/shellWord.ts';

/** These act on a file without showing or copying what is in it. */
const NEVER_READ = new Set(
  list(
    'chmod chown chgrp chattr setfacl rm rmdir unlink shred touch mkdir truncate tee ls stat du find echo printf flock',
  ),
);
const READ_WHOLE_FOLDERS = new Set(list('tar zip 7z rsync cp scp rclone restic borg rg ag ack'));
const DISK = /^\/dev\/(?!k?mem$)/;
const COPY_DISKS = new Set(list('dd ddrescue cp debugfs'));

/**
 * With no rule to say which words are files, any word that looks like a path may be read,
 * and so may a path inside a word: `if=/x`, `@/x`, `-f/x`, `open("/x")`.
 */
export function mentionedPaths([first, ...rest]: readonly ShellWord[]): FileRead[] {
  const program = first?.value.split('/').at(-1) ?? '';
  if (NEVER_READ.has(program)) return [];
  const words = rest.map(({ value }) => value).filter((word) => !(program === 'dd' && word.startsWith('of=')));
  const pieces = words.flatMap((word) => word.replace(/^-[A-Za-z]+(?=[/.~])/, '').split(/[\s=@:,;'"()<>|{}]+/));
  const paths = [...new Set(pieces)].filter(
    (path) => /[/._]/.test(path) && (COPY_DISKS.has(program) || !DISK.test(path)),
  );

  // The last operand of a copy is where it goes, and an archive is unpacked into its folder, not read from it.
  const isUnpacking = program === 'tar' && (/^-?[a-z]*x/.test(words[0] ?? '') || words.includes('--extract'));
  const destination = /^(cp|scp|rsync)$/.test(program) ? paths.at(-1) : undefined;
  const readsFolders = READ_WHOLE_FOLDERS.has(program) && !isUnpacking;
  return paths.map((path) =>
    readsFolders && path !== destination ? { path, tree: { followsLinks: false } } : { path },
  );
}
