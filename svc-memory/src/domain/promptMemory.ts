import type { Principal } from '@nythronix/kit/service/principal';
import type { Message } from '@nythronix/proto/chat';
import type { GetPromptMemoryRequest, GetPromptMemoryResponse } from '@nythronix/proto/memory';
import { latestNotes } from '../store/notes.ts';
import { findSummary } from '../store/summaries.ts';
import type { Chat, Reach } from './chat.ts';
import { bytesOf, fitted, isMemorable, ofNote, quotedBytes, shownTo, type Sources, withinBudget } from './records.ts';
import { similarThreads } from './similarThreads.ts';

const MAX_NOTES = 50;
const MAX_ENTRIES = 100;

/**
 * Each summary may take a quarter of the budget, and similar threads a fifth. Notes may take half of what remains, and messages the rest.
 * Every read walks an index back from its end, so the cost does not depend on the length of the history.
 */
export async function promptMemory(
  { database, chat }: Sources,
  caller: Principal,
  { taskId, budgetBytes }: GetPromptMemoryRequest,
): Promise<GetPromptMemoryResponse> {
  const reach = await chat.reachOf(caller, taskId);
  const [notebookRow, channelRow, { context, similar }] = await Promise.all([
    findSummary(database, reach.notebook),
    findSummary(database, reach.channelSummary),
    contextOf(chat, reach).then(async ({ context, question }) => ({
      context,
      similar: await similarThreads(chat, reach, question),
    })),
  ]);
  const latest = notebookRow ? await latestNotes(database, notebookRow.id, MAX_NOTES) : [];

  const notebook = fitted(notebookRow?.text ?? '', Math.floor(budgetBytes / 4));
  const channelSummary = fitted(channelRow?.text ?? '', Math.floor(budgetBytes / 4));
  let similarBytes = 0;
  const threads = similar.filter(({ records }) => (similarBytes += bytesOf(records)) <= budgetBytes / 5);
  const taken =
    quotedBytes(notebook) + quotedBytes(channelSummary) + bytesOf(threads.flatMap(({ records }) => records));
  const remaining = Math.max(0, budgetBytes - taken);
  const notes = withinBudget(latest.map(ofNote), Math.floor(remaining / 2));
  const messages = withinBudget(
    context.flatMap((message) => shownTo(reach.worker, message)).reverse(),
    remaining - bytesOf(notes),
  );
  return { notebook, channelSummary, notes: notes.reverse(), messages: messages.reverse(), similarThreads: threads };
}

/**
 * What was said before the task's message and, for a task that had to wait, what workers did meanwhile.
 * People's later messages are left out: each comes as an input, to this task or to a later one.
 */
async function contextOf(
  chat: Chat,
  { task, notebook: { organizationId } }: Reach,
): Promise<{ context: Message[]; question?: Message }> {
  // A thread's task is shown its thread, and the main line's is shown the main line.
  const page = { channel: task.channelId, threadId: task.threadId, mainLine: !task.threadId, pageSize: MAX_ENTRIES };
  const [before, latest] = await Promise.all([
    chat.list(organizationId, { ...page, beforeSequence: task.firstSequence + 1 }),
    chat.list(organizationId, { ...page, afterSequence: task.firstSequence }).then(
      // A page that is not the last would show the start of a long wait, and not its end.
      (since) => (since.nextPageToken ? chat.list(organizationId, page) : since),
    ),
  ]);
  const meanwhile = latest.messages.filter(
    ({ author, taskId, sequence }) =>
      author?.kind === 'ACTOR_KIND_WORKER' && taskId !== task.id && sequence > task.firstSequence,
  );
  const question = before.messages.find(({ sequence }) => sequence === task.firstSequence);
  const context = [...before.messages, ...meanwhile].filter((message) => message !== question && isMemorable(message));
  return { context, question };
}
