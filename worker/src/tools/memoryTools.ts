import { hasCode } from '@nythronix/kit/common/errors';
import { excerptOf } from '@nythronix/kit/common/excerptOf';
import { outputOf } from '@nythronix/kit/common/outputLines';
import type { Recollection } from '@nythronix/proto/memory';
import { z } from 'zod';
import { formatRecollection } from '../prompt/background.ts';
import { defineTool, type ToolContext } from './tool.ts';

const MEMORY_WAIT_MS = 30_000;
const OUTPUT_WAIT_MS = 5000;
const MAX_OUTPUTS = 2;

export const remember = defineTool({
  name: 'remember',
  description: 'Saves a lasting fact for later tasks. Never a password or key.',
  schema: z.object({ note: z.string().describe('One fact that makes sense on its own. Cite its evidence.') }),
  async run({ note }, context) {
    const { plane, caller, taskId } = context;
    const request = { requestId: context.requestId('note'), taskId, text: note };
    await caller.callWithin(MEMORY_WAIT_MS, plane.memory.remember, request);
    return { text: 'Noted.' };
  },
});

export const recall = defineTool({
  name: 'recall',
  description: 'Searches all your past notes, chat messages, commands and their output by their words.',
  schema: z.object({ query: z.string().describe('A few key words, in the language that they were written in.') }),
  onlyReads: () => true,
  async run({ query }, context) {
    const { plane, caller, taskId } = context;
    const { recollections } = await caller.callWithin(MEMORY_WAIT_MS, plane.memory.recall, { taskId, query });
    const texts = await Promise.all(recollections.map((found) => describeFound(found, query, context)));
    return { text: texts.join('\n') || 'Nothing was found. Try other words.' };
  },
});

async function describeFound(found: Recollection, query: string, context: ToolContext): Promise<string> {
  const source = found.noteId ? 'a note' : `message /?channel=${found.channelId}&at=${found.sequence}`;
  const outputs = await Promise.all(
    found.executionIds.slice(0, MAX_OUTPUTS).map((id) => excerptOfOutput(id, query, context)),
  );
  return `${formatRecollection(found, new Date())} (source: ${source})${outputs.join('')}`;
}

/** From svc-exec, which alone knows whether it is still kept, and whether its machine is still this worker's. */
async function excerptOfOutput(
  executionId: string,
  query: string,
  { plane, caller, taskId }: ToolContext,
): Promise<string> {
  try {
    const { execution } = await caller.callWithin(OUTPUT_WAIT_MS, plane.exec.getExecution, { executionId, taskId });
    if (execution?.outputExpired) return '\n  Its output has passed its retention time.';
    const output = execution?.outcome && !execution.outputWithheld ? outputOf(execution.outcome) : '';
    return output && `\n  Output of ${executionId} (data): ${JSON.stringify(excerptOf(output, query))}`;
  } catch (error) {
    if (!hasCode(error, 'exec.not_found', 'worker.gave_up')) throw error;
    return '\n  Its output is out of your reach now.';
  }
}
