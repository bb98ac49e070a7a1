import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';

/** Bounds the work of a diff. */
const MAX_CHANGED_LINES = 1000;
const CONTEXT_LINES = 3;
const QUOTED = String.raw`'(?:[^']|'\\'')*'`;
const PARTS = new RegExp(
  String.raw`^echo (${QUOTED}) .*\nprintf %s (${QUOTED}) \| sed .*? -e '(\d+),\d+d' .*\n(sudo )?.*\.nyx-(\w+)~' &&\nprintf %s (${QUOTED}) `,
);

/** Replaces a run of whole lines in a file. */
export interface EditPlan {
  /** Absolute. */
  path: string;
  /** Of the whole file, as it was read. */
  sha256: string;
  /** Counted from 1. */
  firstLine: number;
  oldLines: string;
  newLines: string;
  /** Letters and digits that make the backup's name this edit's own. */
  backupTag: string;
  sudo: boolean;
}

/**
 * An ordinary command, which checks that the file is unchanged and really holds the old lines, and then backs it up.
 * It writes into the existing file, so owner, mode, links and bind mounts all stay as they are.
 */
export function buildEditCommand(plan: EditPlan): string {
  const [path, backup] = [quote(plan.path), quote(backupPathOf(plan))];
  const lastLine = plan.firstLine + linesOf(plan.oldLines).length - 1;
  const splice = (lines: string, file: string): string =>
    `printf %s ${quote(lines)} | sed -e '${lastLine}r /dev/stdin' -e '${plan.firstLine},${lastLine}d' ${file}`;
  return [
    checksumTest(plan.sha256, plan.path),
    `${splice(plan.oldLines, path)} | cmp - ${path}`,
    `${sudoOf(plan)}cp -p ${path} ${backup}`,
    `${splice(plan.newLines, backup)} | ${sudoOf(plan)}tee ${path} > /dev/null`,
  ].join(' &&\n');
}

/** Puts the backup back, unless the edit never got as far as making a whole one. */
export function buildUndoCommand(plan: EditPlan): string {
  const backup = backupPathOf(plan);
  return `${checksumTest(plan.sha256, backup)} && ${sudoOf(plan)}cp ${quote(backup)} ${quote(plan.path)}`;
}

/** Hidden and ending in a tilde, so that programs which load every file of a folder pass it by. */
export function backupPathOf({ path, backupTag }: Pick<EditPlan, 'path' | 'backupTag'>): string {
  return path.replace(/[^/]*$/, (name) => `.${name}.nyx-${backupTag}~`);
}

/** The diff of a command that is, byte for byte, what `buildEditCommand` makes. Any other command has none. */
export function describeEdit(command: string): { path: string; diff: string } | undefined {
  const [, checked = '', oldLines = '', firstLine, sudo, backupTag = '', newLines = ''] = PARTS.exec(command) ?? [];
  const [, sha256, path] = /^([0-9a-f]{64}) {2}(\/\P{Cc}+)$/u.exec(unquote(checked)) ?? [];
  if (!sha256 || !path) return undefined;
  const plan: EditPlan = {
    path,
    sha256,
    firstLine: Number(firstLine),
    oldLines: unquote(oldLines),
    newLines: unquote(newLines),
    backupTag,
    sudo: Boolean(sudo),
  };
  if (!replacesWholeLines(plan) || buildEditCommand(plan) !== command) return undefined;

  const options = { context: CONTEXT_LINES, maxEditLength: MAX_CHANGED_LINES };
  const patch = structuredPatch(path, path, plan.oldLines, plan.newLines, undefined, undefined, options);
  if (!patch?.hunks.length) return undefined;
  for (const hunk of patch.hunks) {
    hunk.oldStart += plan.firstLine - 1;
    hunk.newStart += plan.firstLine - 1;
  }
  return { path, diff: `--- ${path}\n+++ ${path}\n${formatPatch(patch, OMIT_HEADERS)}` };
}

/** Each with its line ending. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** An unfinished last line would join the file's next one, which the diff could not show. */
function replacesWholeLines({ firstLine, oldLines, newLines }: EditPlan): boolean {
  const isUnfinished = (lines: string): boolean => lines !== '' && !lines.endsWith('\n');
  return firstLine >= 1 && oldLines !== '' && (isUnfinished(oldLines) || !isUnfinished(newLines));
}

function unquote(quoted: string): string {
  return quoted.slice(1, -1).replaceAll(String.raw`'\''`, "'");
}

function checksumTest(sha256: string, path: string): string {
  return `echo ${quote(`${sha256}  ${path}`)} | sha256sum -c`;
}

function sudoOf({ sudo }: EditPlan): string {
  return sudo ? 'sudo ' : '';
}
