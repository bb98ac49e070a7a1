import { nameKeyOf } from '../../store/namedRows.ts';

const CODE = /```.*?```|`[^`\n]*`/gs;
/** Not after a word or a slash, so that `root@ops` and `example.com/@ops` name nobody. */
const MENTION = /(?<![\p{L}\p{N}@/])@([\p{L}\p{N}][\p{L}\p{N}._-]{0,127})/gu;
const MAX_MENTIONS = 100;

/** The name keys that a text may be addressing, outside code. `@ops.` gives both `ops.` and `ops`. */
export function mentionsIn(text: string): string[] {
  const typed = [...text.normalize('NFC').replace(CODE, ' ').matchAll(MENTION)].map(([mention]) => nameKeyOf(mention));
  const distinct = [...new Set(typed)].slice(0, MAX_MENTIONS);
  return [...new Set(distinct.flatMap((name) => [name, name.replace(/[._-]+$/, '')]))];
}
