import { invalid } from '@nythronix/kit/common/errors';
import { type EditPlan, linesOf } from '@nythronix/policy/fileEdit';
import { MAX_COMMAND_BYTES } from '@nythronix/policy/limits';
import { holdsMask } from '../secrets.ts';

const LINE_ENDING = /\r?\n/g;
const CONTEXT_LINES = 3;
const MAX_CONTEXT_LINE_LENGTH = 500;

export type LineChange = Pick<EditPlan, 'firstLine' | 'oldLines' | 'newLines'>;

/** Turns "this text becomes that" into whole lines, with a few around them for the reviewer. No old text appends. */
export function replaceText(content: string, oldText: string, newText: string): LineChange {
  if (content === '') throw refusal('The file is empty. Write it with run_command.');
  const edited = oldText === '' ? appended(content, newText) : replaced(content, oldText, newText);
  if (edited === content) throw refusal('That would change nothing.');
  return changedLines(linesOf(content), linesOf(edited));
}

function appended(content: string, text: string): string {
  const ending = endingAt(content, content.length);
  return finished(content, ending) + finished(text.replaceAll(LINE_ENDING, ending), ending);
}

function replaced(content: string, oldText: string, newText: string): string {
  if (Buffer.byteLength(oldText) > MAX_COMMAND_BYTES) throw refusal('old_text is too long. Make smaller edits.');
  const { start, found } = locate(content, oldText);
  // A file can mix line endings. Lines that stay keep their own, and new ones take that of the line they replace.
  const endings = found.match(LINE_ENDING) ?? [];
  const usual = endingAt(content, start + found.length - 1);
  const oldLines = found.split(LINE_ENDING);
  const endingOf = new Map(oldLines.map((line, index) => [line, endings[index]]));
  const text = newText.split(LINE_ENDING).map((line, index, lines) => {
    const kept = oldLines[index] === line ? endings[index] : endingOf.get(line);
    return index === lines.length - 1 ? line : line + (kept ?? endings[index] ?? usual);
  });
  const edited = content.slice(0, start) + text.join('') + content.slice(start + found.length);
  return edited !== '' && content.endsWith('\n') ? finished(edited, usual) : edited;
}

/** Line endings match whatever their kind, since a model cannot see them. */
function locate(content: string, text: string): { start: number; found: string } {
  const lines = text.split(LINE_ENDING).map((line) => line.replaceAll(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`));
  const pattern = new RegExp(lines.join(String.raw`(?:\r\n|(?<!\r)\n)`), 'g');
  const match = pattern.exec(content);
  if (!match) throw refusal('old_text is not in the file. Read the file, and copy the text exactly, spaces too.');
  pattern.lastIndex = match.index + 1;
  if (pattern.test(content)) throw refusal('old_text occurs more than once. Give more lines.');
  return { start: match.index, found: match[0] };
}

/** Of the line at this position, or of the one before if that line has none. */
function endingAt(content: string, position: number): string {
  const next = content.indexOf('\n', position);
  return content[(next >= 0 ? next : content.lastIndexOf('\n')) - 1] === '\r' ? '\r\n' : '\n';
}

function finished(text: string, ending: string): string {
  return text.endsWith('\n') ? text : text + ending;
}

function changedLines(before: string[], after: string[]): LineChange {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  for (let added = 0; added < CONTEXT_LINES; added++) {
    if (head > 0 && isFitForContext(before[head - 1])) head--;
    if (tail > 0 && isFitForContext(before.at(-tail))) tail--;
  }
  const middleOf = (lines: string[]): string => lines.slice(head, lines.length - tail).join('');
  const change = { firstLine: head + 1, oldLines: middleOf(before), newLines: middleOf(after) };
  if (change.oldLines === '' || !isVerbatim(change.oldLines + change.newLines)) {
    throw refusal(
      'That place holds a redaction mask, or bytes that are not UTF-8 text, which this edit would write over the real ' +
        'ones. Use run_command with a sed that leaves them untouched.',
    );
  }
  return change;
}

/** Whether the file's own bytes are these, and not a stand-in for them. */
function isVerbatim(text: string): boolean {
  return !holdsMask(text) && !text.includes('\uFFFD') && !text.includes('\0');
}

function isFitForContext(line = ''): boolean {
  return line.length <= MAX_CONTEXT_LINE_LENGTH && isVerbatim(line);
}

function refusal(message: string): Error {
  return invalid('tool.cannot_edit', message);
}
