import { invalid } from '@nythronix/kit/common/errors';
import { type EditPlan, linesOf } from '@nythronix/policy/fileEdit';
import { holdsMask } from '../secrets.ts';

const CONTEXT_LINES = 3;
const MAX_CONTEXT_LINE_LENGTH = 500;

export type LineChange = Pick<EditPlan, 'firstLine' | 'oldLines' | 'newLines'>;

/** Turns "this text becomes that" into whole lines, with a few around them for the reviewer. No old text appends. */
export function replaceText(content: string, oldText: string, newText: string): LineChange {
  if (content === '') throw refusal('The file is empty. Write it with run_command.');
  const lineEnding = /\r?\n/.exec(content)?.[0] ?? '\n';
  const inFilesStyle = (text: string): string => text.replaceAll(/\r?\n/g, lineEnding);
  const finished = (text: string): string => (text.endsWith('\n') ? text : text + lineEnding);

  let edited: string;
  if (oldText === '') {
    edited = finished(content) + finished(inFilesStyle(newText));
  } else {
    // A file can mix line endings, so the text is also tried as it was given.
    const wanted = [inFilesStyle(oldText), oldText].find((text) => content.includes(text));
    if (!wanted) throw refusal('old_text is not in the file. Read the file, and copy the text exactly, spaces too.');
    const start = content.indexOf(wanted);
    if (start !== content.lastIndexOf(wanted)) throw refusal('old_text occurs more than once. Give more lines.');
    edited = content.slice(0, start) + inFilesStyle(newText) + content.slice(start + wanted.length);
    if (edited !== '' && content.endsWith('\n')) edited = finished(edited);
  }
  if (edited === content) throw refusal('That would change nothing.');
  return changedLines(linesOf(content), linesOf(edited));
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
