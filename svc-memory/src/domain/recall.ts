import { excerptOf } from '@nythronix/kit/common/excerptOf';
import type { Principal } from '@nythronix/kit/service/principal';
import { isWithinSelector } from '@nythronix/kit/service/workerReach';
import type { Message } from '@nythronix/proto/chat';
import type { RecallRequest, Recollection } from '@nythronix/proto/memory';
import { searchNotes } from '../store/searchNotes.ts';
import { findSummary } from '../store/summaries.ts';
import type { Chat, Reach } from './chat.ts';
import { keyWordsOf } from './keyWordsOf.ts';
import { isMemorable, ofMessage, ofNote, type Sources } from './records.ts';

const MAX_NOTES = 5;
const MAX_MESSAGES = 10;
/** More than are kept, since some are notices, or out of the worker's reach. */
const ENTRIES_TO_READ = 50;

/** Searches the raw records that the task reaches: notes first, then messages. */
export async function recall(
  { database, chat }: Sources,
  caller: Principal,
  request: RecallRequest,
): Promise<Recollection[]> {
  const query = keyWordsOf(request.query);
  const reach = await chat.reachOf(caller, request.taskId);
  const notebook = await findSummary(database, reach.notebook);
  const [notes, messages] = await Promise.all([
    notebook ? searchNotes(database, notebook.id, { query, limit: MAX_NOTES }) : [],
    findMessages(chat, reach, query),
  ]);
  return [...notes.map(ofNote), ...messages.map(ofMessage)].map((found) => ({
    ...found,
    text: excerptOf(found.text, query),
  }));
}

/** Those with all of the words, newest first, and then the best of those with some. The model has its own task. */
async function findMessages(
  chat: Chat,
  { task, worker, notebook, channelIds }: Reach,
  query: string,
): Promise<Message[]> {
  const found = new Map<string, Message>();
  for (const anyWord of [false, true]) {
    if (found.size >= MAX_MESSAGES) break;
    const request = { query, channelIds, anyWord, pageSize: ENTRIES_TO_READ };
    for (const message of await chat.search(notebook.organizationId, request)) {
      if (message.taskId !== task.id && isMemorable(message) && isWithinSelector(worker, message))
        found.set(message.id, message);
    }
  }
  return [...found.values()].slice(0, MAX_MESSAGES);
}
