import { type EditPlan, linesOf } from './editCommand.ts';
import { MAX_COMMAND_BYTES } from './limits.ts';
import { holdsMask } from './redaction/mask.ts';

const LINE_ENDING = /\r?\n/g;
const CONTEXT_LINES = 3;
const MAX_CONTEXT_LINE_LENGTH = 500;

export type LineChange = Pick<EditPlan, 'firstLine' | 'oldLines' | 'newLines'>;
/** Makes the error that the caller wants thrown. */
type Refusal = (problem: 'empty' | 'no_change' | 'too_long' | 'absent' | 'ambiguous' | 'masked') => Error;

/** Turns "this text becomes that" into whole lines, with a few around them for the reviewer. No old text appends. */
export function replaceText(content: string, oldText: string, newText: string, refusal: Refusal): LineChange {
  if (content === '') throw refusal('empty');
  const edited = oldText === '' ? appended(content, newText) : replaced(content, oldText, newText, refusal);
  if (edited === content) throw refusal('no_change');
  return changedLines(linesOf(content), linesOf(edited), refusal);
}

function appended(content: string, text: string): string {
  const ending = endingAt(content, content.length);
  return finished(content, ending) + finished(text.replaceAll(LINE_ENDING, ending), ending);
}

function replaced(content: string, oldText: string, newText: string, refusal: Refusal): string {
  if (oldText.length > MAX_COMMAND_BYTES) throw refusal('too_long');
  const { start, found } = locate(content, oldText, refusal);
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
function locate(content: string, text: string, refusal: Refusal): { start: number; found: string } {
  const lines = text.split(LINE_ENDING).map((line) => line.replaceAll(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`));
  const pattern = new RegExp(lines.join(String.raw`(?:\r\n|(?<!\r)\n)`), 'g');
  const match = pattern.exec(content);
  if (!match) throw refusal('absent');
  pattern.lastIndex = match.index + 1;
  if (pattern.test(content)) throw refusal('ambiguous');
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

function changedLines(before: string[], after: string[], refusal: Refusal): LineChange {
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
    throw refusal('masked');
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
