import type { Principal } from '@nythronix/kit/service/principal';
import type { Message } from '@nythronix/proto/chat';
import type { GetPromptMemoryRequest, GetPromptMemoryResponse } from '@nythronix/proto/memory';
import { latestNotes } from '../store/notes.ts';
import { findSummary } from '../store/summaries.ts';
import type { Chat, Reach } from './chat.ts';
import { bytesOf, fitted, isMemorable, ofMessage, ofNote, quotedBytes, type Sources, withinBudget } from './records.ts';

const MAX_NOTES = 50;
const MAX_ENTRIES = 100;

/**
 * Each summary may take a quarter of the budget. Notes may take half of what remains, and messages the rest.
 * Every read walks an index back from its end, so the cost does not depend on the length of the history.
 */
export async function promptMemory(
  { database, chat }: Sources,
  caller: Principal,
  { taskId, budgetBytes }: GetPromptMemoryRequest,
): Promise<GetPromptMemoryResponse> {
  const reach = await chat.reachOf(caller, taskId);
  const [notebookRow, channelRow, context] = await Promise.all([
    findSummary(database, reach.notebook),
    findSummary(database, reach.channelSummary),
    contextOf(chat, reach),
  ]);
  const latest = notebookRow ? await latestNotes(database, notebookRow.id, MAX_NOTES) : [];

  const notebook = fitted(notebookRow?.text ?? '', Math.floor(budgetBytes / 4));
  const channelSummary = fitted(channelRow?.text ?? '', Math.floor(budgetBytes / 4));
  const remaining = Math.max(0, budgetBytes - quotedBytes(notebook) - quotedBytes(channelSummary));
  const notes = withinBudget(latest.map(ofNote), Math.floor(remaining / 2));
  const messages = withinBudget(context.map(ofMessage).reverse(), remaining - bytesOf(notes));
  return { notebook, channelSummary, notes: notes.reverse(), messages: messages.reverse() };
}

/**
 * What was said before the task's message and, for a task that had to wait, what workers did meanwhile.
 * People's later messages are left out: each comes as an input, to this task or to a later one.
 */
async function contextOf(chat: Chat, { task, notebook: { organizationId } }: Reach): Promise<Message[]> {
  const page = { channel: task.channelId, pageSize: MAX_ENTRIES };
  const [before, latest] = await Promise.all([
    chat.list(organizationId, { ...page, beforeSequence: task.firstSequence }),
    chat.list(organizationId, { ...page, afterSequence: task.firstSequence }).then(
      // A page that is not the last would show the start of a long wait, and not its end.
      (since) => (since.nextPageToken ? chat.list(organizationId, page) : since),
    ),
  ]);
  const meanwhile = latest.messages.filter(
    ({ author, taskId, sequence }) =>
      author?.kind === 'ACTOR_KIND_WORKER' && taskId !== task.id && sequence > task.firstSequence,
  );
  return [...before.messages, ...meanwhile].filter(isMemorable);
}
