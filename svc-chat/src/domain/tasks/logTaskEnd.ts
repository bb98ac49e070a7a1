import { isDeepStrictEqual } from 'node:util';
import { notice } from '@nythronix/kit/common/notice';
import type { TaskChange } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import { findBySequences } from '../../store/messages.ts';
import { findTaskRecords, saveRecord } from '../../store/records.ts';
import type { TaskRow } from '../../store/tasks.ts';
import { type Entry, type LockedChannel, PRODUCT } from '../log/lockedChannel.ts';
import { resultText } from '../log/recordText.ts';
import { describeTask } from './describeTask.ts';
import { taskChanges } from './taskChanges.ts';

const MAX_CHANGES_IN_TEXT = 10;
/** A long command on a large fleet must not make an entry that no client can receive. */
const MAX_CHANGES_BYTES = 2 ** 20;

/**
 * Logs the end of a task that is over, with what it changed. While one of its changes still runs, the entry is put off,
 * so call this again as each one ends. A result that comes after the entry is logged as a correction, which replaces it.
 */
export async function logTaskEnd(channel: LockedChannel, task: TaskRow, stoppedBy?: Actor): Promise<void> {
  const { transaction, organizationId, channelId } = channel;
  const { id, workerName, threadId } = task;
  const records = await findTaskRecords(transaction, organizationId, id);
  const changeRecords = records.filter(({ kind }) => kind === 'change');
  const ending = records.find(({ kind }) => kind === 'ending');
  const [earlier] = await findBySequences(transaction, channel, ending ? [ending.sequence] : []);
  const author = stoppedBy ?? earlier?.author ?? PRODUCT;

  async function log(entry: Entry): Promise<void> {
    const { sequence } = await channel.append({ ...entry, author, taskId: id, threadId });
    const row = { id, organizationId, channelId, taskId: id, threadId, revision: 0, sequence, isOpen: false };
    await saveRecord(transaction, { ...row, kind: 'ending' }, { isNew: !ending });
  }

  if (changeRecords.some(({ isOpen }) => isOpen)) {
    if (stoppedBy) await log(notice('notice.task.stopping', { by: stoppedBy.name, worker: workerName }));
    return;
  }
  const changes = await taskChanges(channel, changeRecords);
  let bytes = 0;
  const listed = changes.filter(({ command }) => (bytes += Buffer.byteLength(command)) <= MAX_CHANGES_BYTES);
  if (isDeepStrictEqual(earlier?.task?.changes, listed)) return;
  const text = `${earlier?.task ? `A late result corrects the task of ${workerName}.` : endingOf(task, author)} ${changesText(changes)}`;
  await log({ text, task: describeTask(task, channel.row.name, listed) });
}

function endingOf({ state, workerName }: TaskRow, author: Actor): string {
  if (state === 'TASK_STATE_DONE') return `${workerName} finished its task.`;
  if (state === 'TASK_STATE_FAILED') return `${workerName} could not finish its task.`;
  return author.kind === PRODUCT.kind
    ? `The task of ${workerName} was stopped.`
    : `${author.name} stopped the task of ${workerName}.`;
}

function changesText(changes: TaskChange[]): string {
  if (changes.length === 0) return 'Changes that ran: none.';
  const lines = changes
    .slice(0, MAX_CHANGES_IN_TEXT)
    .map((change) => `${change.machineName}: ${change.command} (${resultText(change)})`);
  if (changes.length > lines.length) lines.push(`and ${changes.length - lines.length} more`);
  return ['Changes that ran:', ...lines].join('\n');
}
