import { createHash } from 'node:crypto';
import { invalid, NyxError, phraseOf, refused } from '@nythronix/kit/common/errors';
import { buildEditCommand, buildNewFileCommand, buildUndoCommand, linesOf } from '@nythronix/policy/fileEdit';
import { MAX_COMMAND_BYTES } from '@nythronix/policy/limits';
import { replaceText } from '@nythronix/policy/replaceText';
import type { Plan, PlanStep, StepCommand, TextEdit } from '@nythronix/proto/approval';

/** A file as a read shows it, with its secrets masked. The checksum is of its real bytes, where they are known. */
export interface SeenFile {
  content: string;
  sha256?: string;
}
/** By path. An error says why the file could not be read. */
export type SeenFiles = ReadonlyMap<string, SeenFile | NyxError>;

/** The files that a plan edits, but for those that it has first created. */
export function pathsToRead({ steps }: Plan): string[] {
  const paths = steps.flatMap(({ edit }, index) =>
    edit && !steps.slice(0, index).some(({ create }) => create?.path === edit.path) ? [edit.path] : [],
  );
  return [...new Set(paths)];
}

/** The exact commands of a plan, on a machine that has these files. An edit sees what earlier steps write. */
export function stepCommands({ steps }: Plan, seen: SeenFiles): StepCommand[] {
  const files = new Map(seen);
  return steps.map((asked, index) => {
    const step = index + 1;
    const built = commandOf(asked, step, files);
    if (Buffer.byteLength(built.command) > MAX_COMMAND_BYTES) {
      throw invalid('plan.invalid/step_too_large', { step, kib: MAX_COMMAND_BYTES / 1024 });
    }
    return built;
  });
}

export function sha256Of(content: string): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Puts lines in the place of others, as an edit does. */
export function spliced(content: string, firstLine: number, from: string, to: string): string {
  return linesOf(content)
    .toSpliced(firstLine - 1, linesOf(from).length, to)
    .join('');
}

type Files = Map<string, SeenFile | NyxError>;

function commandOf({ run, undo, edit, create }: PlanStep, step: number, files: Files): StepCommand {
  if (create) {
    files.set(create.path, { content: create.content, sha256: sha256Of(create.content) });
    return {
      command: buildNewFileCommand({ ...create, isUndo: false }),
      undo: buildNewFileCommand({ ...create, isUndo: true }),
    };
  }
  if (!edit) return { command: run, undo };
  try {
    return editCommand(edit, files);
  } catch (error) {
    if (!(error instanceof NyxError)) throw error;
    throw refused('plan.cannot_edit', { step, path: edit.path, why: phraseOf(error) });
  }
}

function editCommand({ path, oldText, newText, sudo }: TextEdit, files: Files): StepCommand {
  const file = files.get(path)!;
  if (file instanceof NyxError) throw file;
  const { content, sha256 } = file;
  if (!sha256) throw refused('plan.cannot_edit/twice');
  const change = replaceText(content, oldText, newText, (problem) => refused(`plan.cannot_edit/${problem}`));
  const edited = spliced(content, change.firstLine, change.oldLines, change.newLines);
  files.set(path, { content: edited, sha256: sha256Of(content) === sha256 ? sha256Of(edited) : undefined });
  const plan = { path, sha256, sudo, ...change };
  return { command: buildEditCommand(plan), undo: buildUndoCommand(plan) };
}
