import type { Recollection } from '@nythronix/proto/memory';
import { z } from 'zod';
import { formatRecollection } from '../prompt/background.ts';
import { defineTool } from './tool.ts';

const MEMORY_WAIT_MS = 30_000;

export const remember = defineTool({
  name: 'remember',
  description: 'Saves a lasting fact for later tasks. Never a password or key.',
  schema: z.object({ note: z.string().describe('One fact that makes sense on its own.') }),
  async run({ note }, context) {
    const { plane, caller, taskId } = context;
    const request = { requestId: context.requestId('note'), taskId, text: note };
    await caller.callWithin(MEMORY_WAIT_MS, plane.memory.remember, request);
    return { text: 'Noted.' };
  },
});

export const recall = defineTool({
  name: 'recall',
  description: 'Searches all your past notes and chat messages by their words.',
  schema: z.object({ query: z.string().describe('A few key words, in the language that they were written in.') }),
  onlyReads: () => true,
  async run({ query }, { plane, caller, taskId }) {
    const { recollections } = await caller.callWithin(MEMORY_WAIT_MS, plane.memory.recall, { taskId, query });
    return { text: recollections.map(withSource).join('\n') || 'Nothing was found. Try other words.' };
  },
});

function withSource(found: Recollection): string {
  const source = found.noteId ? 'a note' : `message /?channel=${found.channelId}&at=${found.sequence}`;
  return `${formatRecollection(found)} (source: ${source})`;
}
