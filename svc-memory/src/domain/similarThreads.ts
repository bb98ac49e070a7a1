import { isWithinSelector } from '@nythronix/kit/service/workerReach';
import type { Message } from '@nythronix/proto/chat';
import type { SimilarThread } from '@nythronix/proto/memory';
import type { Chat, Reach } from './chat.ts';
import { keyWordsOf } from './keyWordsOf.ts';
import { fitted, isMemorable, shownTo } from './records.ts';

const MAX_THREADS = 3;
const MAX_CHANGES = 3;
const CANDIDATES = 6;
const ENTRIES_TO_READ = 100;
/** 250 characters always fit a query's 1 KiB. */
const MAX_QUERY_LENGTH = 250;
const MAX_RECORD_BYTES = 500;

/** Earlier threads that began with much the same words as the task, and in which something was changed or found. */
export async function similarThreads(
  chat: Chat,
  reach: Reach,
  question: Message | undefined,
): Promise<SimilarThread[]> {
  const { task, channelIds, notebook } = reach;
  const words = question?.alert ? `${question.alert.name} ${question.alert.summary}` : question?.text;
  if (!words?.trim() || question?.notice) return [];
  const query = keyWordsOf(words.trim().slice(0, MAX_QUERY_LENGTH));
  const request = { query, channelIds, threadOpenings: true, pageSize: CANDIDATES };
  const openings = (await chat.search(notebook.organizationId, request)).filter(
    ({ threadId }) => threadId !== task.threadId,
  );
  const threads = await Promise.all(openings.map((opening) => outlineOf(chat, reach, opening)));
  return threads.filter(({ records }) => records.length > 1).slice(0, MAX_THREADS);
}

async function outlineOf(chat: Chat, { worker, notebook }: Reach, opening: Message): Promise<SimilarThread> {
  const { channelId: channel, threadId } = opening;
  const { messages } = await chat.list(notebook.organizationId, { channel, threadId, pageSize: ENTRIES_TO_READ });
  const changes = messages.filter((entry) => isMemorable(entry) && (entry.execution ?? entry.fleetRun)?.approvalId);
  const isAllWithin = messages.every((entry) => entry.task ?? isWithinSelector(worker, entry));
  // An answer tells what its commands did, so it is held back with them.
  const answer = messages.findLast(
    ({ author, approval, execution, fleetRun, task }) =>
      isAllWithin && author?.kind === 'ACTOR_KIND_WORKER' && !(approval ?? execution ?? fleetRun ?? task),
  );
  const records = [opening, ...changes.slice(-MAX_CHANGES), ...(answer ? [answer] : [])].flatMap((entry) =>
    shownTo(worker, entry),
  );
  return { records: records.map((record) => ({ ...record, text: fitted(record.text, MAX_RECORD_BYTES) })) };
}
