import { newId } from '@nythronix/kit/client/ids';
import { notice } from '@nythronix/kit/common/notice';
import type { Message } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import type { Member } from '../../store/members.ts';
import { readRange } from '../../store/messages.ts';
import { hasWaitingCard } from '../../store/records.ts';
import { insertInput } from '../../store/taskInputs.ts';
import { isPersonWaiting } from '../../store/tasks.ts';
import type { ThreadRow } from '../../store/threads/threads.ts';
import { findThreadTasks } from '../../store/threads/threadTasks.ts';
import { findWorkersByNames } from '../../store/workers.ts';
import type { Entry, EntryOptions, LockedChannel } from '../log/lockedChannel.ts';
import { isDraftTask } from './draftTask.ts';
import { mentionsIn } from './mentionsIn.ts';
import { obstacleOf, queueTask, steerTask } from './taskQueue.ts';

const NO_WORKER_NOTICE_STRIDE = 20;

interface Addressees {
  members: Member[];
  /** Workers of the organization that were named, and are not in the channel. */
  absentNames: string[];
}

/** Those that the text names with @, or else the worker of its thread, or else the lead. */
export async function addresseesOf(channel: LockedChannel, text: string, threadWorkerId = ''): Promise<Addressees> {
  const everyone = await channel.members();
  const mentions = mentionsIn(text);
  const members = everyone.filter(({ worker }) => mentions.includes(worker.nameKey));
  const unmatched = mentions.filter((mention) => !members.some(({ worker }) => worker.nameKey === mention));
  const absent =
    unmatched.length > 0 ? await findWorkersByNames(channel.transaction, channel.organizationId, unmatched) : [];
  const namesNobody = members.length + absent.length === 0;
  const usual = everyone.find(({ workerId }) => workerId === threadWorkerId) ?? everyone[0];
  return { members: namesNobody && usual ? [usual] : members, absentNames: absent.map(({ name }) => name) };
}

/** Logs a person's message. For each worker that it addresses, it steers the task of its line or makes a new one. */
export async function routeMessage(
  channel: LockedChannel,
  entry: Entry & { text: string; author: Actor },
  { thread, ...options }: EntryOptions & { thread?: ThreadRow },
): Promise<Message> {
  const threadId = thread?.id ?? '';
  const { members, absentNames } = await addresseesOf(channel, entry.text, thread?.workerId);
  const routes: { member: Member; steers: boolean; taskId: string }[] = [];
  for (const member of members) {
    const steeredId = await (thread ? steeredInThread(channel, member, thread) : steeredInMainLine(channel, member));
    routes.push({ member, steers: steeredId !== '', taskId: steeredId || newId() });
  }
  const message = await channel.append({ ...entry, threadId, taskId: routes[0]?.taskId }, options);
  const { id: originId, sequence } = message;
  for (const { member, steers, taskId } of routes) {
    if (steers) {
      await steerTask(channel, taskId, sequence, entry.author);
      continue;
    }
    const assignment = { id: taskId, originId, threadId, firstSequence: sequence, askedBy: [entry.author] };
    await queueTask(channel, member, assignment);
    if (thread?.sourceSequence) await insertInput(channel.transaction, taskId, thread.sourceSequence);
  }
  for (const worker of absentNames)
    await channel.append({ ...notice('notice.worker.not_member', { worker }), threadId });
  if (members.length + absentNames.length === 0) await tellOfNoWorker(channel, message);
  return message;
}

async function steeredInMainLine(channel: LockedChannel, member: Member): Promise<string> {
  const { runningTaskId } = member;
  if (!runningTaskId) return '';
  // Steering would let it overtake a message that waits, which it may be about.
  const isNext = !obstacleOf(member) && !(await isPersonWaiting(channel.transaction, member));
  return isNext || (await wouldBlock(channel, member, runningTaskId)) ? runningTaskId : '';
}

/** A thread is about one thing, so the messages that wait in it share one task. A postmortem's draft takes none. */
async function steeredInThread(channel: LockedChannel, member: Member, thread: ThreadRow): Promise<string> {
  let steeredId = '';
  for (const task of await findThreadTasks(channel.transaction, [thread.id])) {
    if (task.workerId !== member.workerId) continue;
    const isQueued = task.state === 'TASK_STATE_QUEUED';
    if (!isQueued && (await wouldBlock(channel, member, task.id))) return task.id;
    if ((isQueued || !obstacleOf(member)) && !(await isDraftTask(channel, task))) steeredId = task.id;
  }
  return steeredId;
}

/** Behind a task whose card waits, a message could go unread for a day. Only a pause is meant to hold it. */
async function wouldBlock(channel: LockedChannel, member: Member, runningTaskId: string): Promise<boolean> {
  return !member.paused && (await hasWaitingCard(channel.transaction, channel.organizationId, runningTaskId));
}

/** Not after every message, since people may also use such a channel to talk to each other. */
async function tellOfNoWorker(channel: LockedChannel, { sequence, threadId }: Message): Promise<void> {
  const said = notice('notice.channel.no_worker');
  const range = { before: sequence, limit: NO_WORKER_NOTICE_STRIDE, threadId, mainLine: !threadId };
  const recent = await readRange(channel.transaction, channel, range);
  const last = recent.find(({ message }) => message.notice)?.message.notice;
  if (last?.code !== said.notice.code) await channel.append({ ...said, threadId });
}
