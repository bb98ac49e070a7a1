import { type Phrase, phrase } from '@nythronix/kit/common/phrase';
import type { Session } from '@nythronix/kit/service/store/session';
import { type Message, Thread, type ThreadState } from '@nythronix/proto/chat';
import { findChannelNames } from '../../store/channels.ts';
import { countThreadAlerts } from '../../store/integrations/alerts.ts';
import { findMembers, type Member } from '../../store/members.ts';
import { findEntries } from '../../store/messages.ts';
import { findOpenRecords, type RecordRow } from '../../store/records.ts';
import type { TaskRow } from '../../store/tasks.ts';
import { countThreadUnread } from '../../store/threads/readMarks.ts';
import type { ThreadRow } from '../../store/threads/threads.ts';
import { findRunningThreadTasks, findThreadTasks } from '../../store/threads/threadTasks.ts';
import { shortened } from '../shortened.ts';
import { obstacleOf } from '../tasks/taskQueue.ts';
import { THREADS_PER_WORKER } from '../tasks/threadQueue.ts';

const MAX_TITLE_LENGTH = 120;
const MAX_CONCLUSION_LENGTH = 400;

const STATE_AFTER: Partial<Record<ThreadRow['outcome'], ThreadState>> = {
  TASK_STATE_DONE: 'THREAD_STATE_ANSWERED',
  TASK_STATE_FAILED: 'THREAD_STATE_FAILED',
  TASK_STATE_STOPPED: 'THREAD_STATE_STOPPED',
};

/** One organization's threads, in a fixed number of queries. Without a reader, unread counts are zero. */
export async function describeThreads(session: Session, rows: ThreadRow[], readerId?: string): Promise<Thread[]> {
  const organizationId = rows[0]?.organizationId;
  if (!organizationId) return [];
  const ids = rows.map(({ id }) => id);
  const channelIds = [...new Set(rows.map(({ channelId }) => channelId))];
  const [channelNames, members, allTasks, allRecords, alertCounts, unread] = await Promise.all([
    findChannelNames(session, channelIds),
    findMembers(session, organizationId, channelIds),
    findThreadTasks(session, ids),
    findOpenRecords(session, organizationId, channelIds),
    countThreadAlerts(session, ids),
    readerId ? countThreadUnread(session, readerId, ids) : undefined,
  ]);
  const queuedFor = allTasks.filter(({ state }) => state === 'TASK_STATE_QUEUED').map(({ workerId }) => workerId);
  const [running, entries] = await Promise.all([
    findRunningThreadTasks(session, queuedFor),
    findEntries(session, [
      ...rows.flatMap(({ channelId, titleSequence, conclusionSequence }) =>
        [titleSequence, conclusionSequence].map((sequence) => ({ channelId, sequence })),
      ),
      ...allRecords.filter(({ kind, threadId }) => kind === 'card' && ids.includes(threadId)),
    ]),
  ]);
  const byPosition = new Map(entries.map((entry) => [`${entry.channelId} ${entry.sequence}`, entry]));

  return rows.map((row) => {
    const entryAt = (sequence: number): Message | undefined => byPosition.get(`${row.channelId} ${sequence}`);
    const tasks = allTasks.filter(({ threadId }) => threadId === row.id);
    const records = allRecords.filter(({ threadId }) => threadId === row.id);
    const alerts = alertCounts.get(row.id);
    const here = members.filter(({ channelId }) => channelId === row.channelId);
    const wait = row.isHeld && alerts?.firingCount ? holdOf(here) : waitOf(tasks, here, running);
    const state = stateOf(row, tasks, records, wait);
    const cards = records.flatMap(({ kind, sequence }) => (kind === 'card' && entryAt(sequence)?.approval) || []);
    return Thread.fromPartial({
      ...row,
      ...alerts,
      ...(state === 'THREAD_STATE_QUEUED' && { waitPhrase: wait, waitReason: wait?.text }),
      channelName: channelNames.get(row.channelId),
      title: titleOf(row, entryAt(row.titleSequence)),
      state,
      owner: row.owner ?? undefined,
      resolvedBy: row.resolvedBy ?? undefined,
      resolveTime: row.resolveTime ?? undefined,
      conclusion: shortened(entryAt(row.conclusionSequence)?.text.trim() ?? '', MAX_CONCLUSION_LENGTH),
      critical: row.isCritical,
      unreadCount: unread?.get(row.id),
      waitingCards: cards.map((card) => ({ ...card, approvalId: card.id })),
      runningChange: records.some(({ kind }) => kind === 'change'),
      hasTask: tasks.length > 0,
    });
  });
}

function stateOf(row: ThreadRow, tasks: TaskRow[], records: RecordRow[], wait: Phrase | undefined): ThreadState {
  if (row.resolveTime) return 'THREAD_STATE_RESOLVED';
  if (records.some(({ kind }) => kind === 'card')) return 'THREAD_STATE_NEEDS_APPROVAL';
  if (records.length > 0) return 'THREAD_STATE_WORKING';
  if (wait) return 'THREAD_STATE_QUEUED';
  return tasks.length > 0 ? 'THREAD_STATE_WORKING' : (STATE_AFTER[row.outcome] ?? 'THREAD_STATE_OPEN');
}

function holdOf(members: Member[]): Phrase {
  return phrase(members.length > 0 ? 'thread.waits.alert_limit' : 'thread.waits.no_worker');
}

/** Unset if one of the tasks is being worked on, or is about to be. */
function waitOf(tasks: TaskRow[], members: Member[], running: TaskRow[]): Phrase | undefined {
  const waits = tasks.map(({ workerId, state }) => {
    const member = members.find((each) => each.workerId === workerId);
    if (!member) return undefined;
    const worker = member.worker.name;
    const isQueued = state === 'TASK_STATE_QUEUED';
    // A pause lets a running task finish.
    const obstacle = obstacleOf({ ...member, paused: member.paused && isQueued });
    if (obstacle) return phrase(`thread.waits.${obstacle}`, { worker });
    const count = running.filter((task) => task.workerId === workerId).length;
    return isQueued && count >= THREADS_PER_WORKER ? phrase('thread.waits.busy', { worker, count }) : undefined;
  });
  return waits.includes(undefined) ? undefined : waits[0];
}

function titleOf({ startedBy }: ThreadRow, entry: Message | undefined): string {
  const text = startedBy.kind === 'ACTOR_KIND_SCHEDULE' ? startedBy.name.replace(/ \(schedule\)$/, '') : entry?.text;
  const title = entry?.alert?.name ?? (entry?.approval ?? entry?.execution ?? entry?.fleetRun)?.command;
  return shortened((title || (text ?? '')).trim().split(/\r?\n/, 1)[0] ?? '', MAX_TITLE_LENGTH);
}
