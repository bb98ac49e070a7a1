import { newId, requestKeyOf } from '@nythronix/kit/client/ids';
import { notFound } from '@nythronix/kit/common/errors';
import { notice } from '@nythronix/kit/common/notice';
import { actorOf, type Principal } from '@nythronix/kit/service/principal';
import type { Database } from '@nythronix/kit/service/store/database';
import type { Session } from '@nythronix/kit/service/store/session';
import type { DraftPostmortemRequest, Message, Postmortem } from '@nythronix/proto/chat';
import { findMembers, type Member } from '../../store/members.ts';
import { findByRequest, readRange } from '../../store/messages.ts';
import { findTask } from '../../store/tasks.ts';
import { findThread, type ThreadRow } from '../../store/threads/threads.ts';
import { findThreadTasks } from '../../store/threads/threadTasks.ts';
import { findWorker } from '../../store/workers.ts';
import { inChannel } from '../log/inChannel.ts';
import { requireActive } from '../log/lockedChannel.ts';
import { asksForDraft, isDraftTask } from '../tasks/draftTask.ts';
import { hasEnded } from '../tasks/endTask.ts';
import { obstacleOf, queueTask } from '../tasks/taskQueue.ts';
import { describeThreads } from '../threads/describeThreads.ts';
import { threadIdOf } from '../threads/threads.ts';
import { isSpeech, recordsOf } from './recordsOf.ts';

/** With what one event and one change may hold, this keeps an answer under a client's 4 MiB. */
const MAX_ENTRIES = 1500;
const ENTRIES_AT_ONCE = 300;

export async function readPostmortem(database: Database, organizationId: string, id: string): Promise<Postmortem> {
  const row = await threadOf(database, organizationId, id);
  const entries: Message[] = [];
  for (let after = 0; after < row.lastSequence && entries.length < MAX_ENTRIES; after = entries.at(-1)!.sequence) {
    const read = await readRange(database, row, {
      after,
      limit: Math.min(ENTRIES_AT_ONCE, MAX_ENTRIES - entries.length),
      threadId: row.id,
    });
    if (read.length === 0) break;
    entries.push(...read.map(({ message }) => message));
  }
  const truncated = (entries.at(-1)?.sequence ?? 0) < row.lastSequence;
  const range = { before: row.lastSequence + 1, limit: ENTRIES_AT_ONCE, threadId: row.id };
  const latest = truncated ? (await readRange(database, row, range)).map(({ message }) => message).reverse() : entries;
  const [thread] = await describeThreads(database, [row]);
  // Writing a draft is no part of the incident, but a change made meanwhile is.
  const draftTaskIds = new Set(entries.filter(asksForDraft).map(({ taskId }) => taskId));
  const isOfDraft = (entry: Message): boolean =>
    asksForDraft(entry) ||
    (draftTaskIds.has(entry.taskId) && entry.author?.kind === 'ACTOR_KIND_WORKER' && isSpeech(entry));
  const records = recordsOf(entries.filter((entry) => !isOfDraft(entry)));
  return { thread, truncated, ...records, ...(await draftOf(database, row, latest)) };
}

/** It leaves a resolved thread resolved. */
export async function askForDraft(
  database: Database,
  caller: Principal,
  { requestId, threadId: typed }: DraftPostmortemRequest,
): Promise<void> {
  const { id: threadId, channelId } = await threadOf(database, caller.organizationId, typed);
  const requestKey = requestKeyOf(caller, requestId);
  await inChannel(database, caller.organizationId, channelId, async (channel) => {
    const writer = await writerOf(channel.transaction, await channel.members(), await channel.threads.get(threadId));
    if (!writer || (await findByRequest(channel.transaction, requestKey))) return;
    requireActive(channel.row);
    for (const task of await findThreadTasks(channel.transaction, [threadId])) {
      if (await isDraftTask(channel, task)) return;
    }
    const taskId = newId();
    const entry = { ...notice('notice.postmortem.requested', { by: caller.name }), threadId, taskId };
    const { id: originId, sequence: firstSequence } = await channel.append(entry, { requestKey });
    await queueTask(channel, writer, { id: taskId, originId, firstSequence, threadId, askedBy: [actorOf(caller)] });
    channel.audit(caller, { action: 'chat.postmortem.requested', subjectId: threadId });
  });
}

async function threadOf(session: Session, organizationId: string, id: string): Promise<ThreadRow> {
  const row = await findThread(session, organizationId, threadIdOf(id));
  if (!row) throw notFound('thread.not_found');
  return row;
}

/** The thread's own worker, or else the first that is at work with a model. */
async function writerOf(session: Session, members: Member[], thread: ThreadRow): Promise<Member | undefined> {
  const isOwn = (member: Member): number => Number(member.workerId === thread.workerId);
  for (const member of members.toSorted((first, second) => isOwn(second) - isOwn(first))) {
    if (!obstacleOf(member) && (await findWorker(session, thread.organizationId, member.workerId))?.model)
      return member;
  }
  return undefined;
}

async function draftOf(
  session: Session,
  thread: ThreadRow,
  entries: Message[],
): Promise<Pick<Postmortem, 'draftState' | 'draft'>> {
  const { organizationId, channelId } = thread;
  const request = entries.findLast(asksForDraft);
  const task = request && (await findTask(session, organizationId, request.taskId));
  if (!task) {
    const writer = await writerOf(session, await findMembers(session, organizationId, [channelId]), thread);
    return { draftState: writer ? 'DRAFT_STATE_NONE' : 'DRAFT_STATE_UNAVAILABLE', draft: undefined };
  }
  const own = entries.filter(({ taskId }) => taskId === task.id);
  // The entries were read first, so they may be from before the task's end.
  if (!hasEnded(task) || (task.state === 'TASK_STATE_DONE' && !own.some((entry) => entry.task))) {
    return { draftState: 'DRAFT_STATE_WRITING', draft: undefined };
  }
  if (task.state !== 'TASK_STATE_DONE') return { draftState: 'DRAFT_STATE_FAILED', draft: undefined };
  const draft = own.findLast((entry) => isSpeech(entry) && entry.author?.id === task.workerId);
  return { draftState: 'DRAFT_STATE_WRITTEN', draft };
}
