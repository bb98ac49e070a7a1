import { notFound } from '@nythronix/kit/common/errors';
import { linesOf, outputOf } from '@nythronix/kit/common/outputLines';
import { z } from 'zod';
import { defineTool, type ToolContext } from './tool.ts';

const PAGE_LENGTH = 6000;

export const readOutput = defineTool({
  name: 'read_output',
  description: "Pages through, or searches, the numbered lines of a command's output, of this task or an earlier one.",
  schema: z.object({
    id: z.string().describe('The id given with that output.'),
    from_line: z.coerce.number().optional(),
    search: z.string().optional().describe('Show only lines that hold this text, in any letter case.'),
  }),
  onlyReads: () => true,
  async run({ id, from_line: fromLine = 1, search = '' }, context) {
    return { text: pageOf(await textOf(id.trim(), context), fromLine, search) };
  },
});

export function pageOf(text: string, fromLine: number, search: string): string {
  const lines = linesOf(text);
  const wanted = search.toLowerCase();
  let page = '';
  for (const [index, line] of lines.entries()) {
    const number = index + 1;
    // A match may straddle the place where a long line was split.
    const overhang = line.endsWith('\n') ? '' : (lines[number]?.slice(0, Math.max(0, wanted.length - 1)) ?? '');
    if (number < fromLine || !(line + overhang).toLowerCase().includes(wanted)) continue;
    if (page.length > PAGE_LENGTH) return `${page}(Go on with from_line ${number}, of ${lines.length}.)`;
    page += `${number}: ${(line + overhang).trimEnd()}\n`;
  }
  return `${page || 'No line matches.\n'}(The end; ${lines.length} lines in all.)`;
}

async function textOf(id: string, { plane, caller, taskId }: ToolContext): Promise<string> {
  const sequence = Number(/^message-([1-9]\d{0,14})$/.exec(id)?.[1]);
  if (sequence) {
    const { messages } = await caller.call(plane.tasks.listInputs, { taskId, afterSequence: sequence - 1 });
    if (messages[0]?.sequence === sequence) return messages[0].text;
  } else {
    const { execution } = await caller.call(plane.exec.getExecution, { executionId: id, taskId });
    if (execution?.outputExpired) throw notFound('tool.no_output', 'This output has passed its retention time.');
    if (execution?.outcome && !execution.outputWithheld) return outputOf(execution.outcome);
  }
  throw notFound('tool.no_output', 'Nothing is stored under this id.');
}
