// Notes and messages in the one shape that a prompt, a rollup and a search all use.
import type { Database } from '@nythronix/kit/service/store/database';
import { headAndTail } from '@nythronix/kit/common/headAndTail';
import { verdictLabel } from '@nythronix/kit/common/verdictText';
import { executionsIn, isWithinSelector } from '@nythronix/kit/service/workerReach';
import { Citation, type Message, type Worker } from '@nythronix/proto/chat';
import { Recollection } from '@nythronix/proto/memory';
import type { NoteRow } from '../store/notes.ts';
import type { Chat } from './chat.ts';

/** The time and punctuation that a worker puts around a record. */
const FRAME_BYTES = 24;
const REFERENCE_BYTES = 52;
const MAX_EXECUTION_IDS = 5;

/** Where the raw records are. */
export interface Sources {
  database: Database;
  chat: Chat;
}

export function ofNote({ id, text, author, time, channelId, citations }: NoteRow): Recollection {
  return {
    text,
    authorName: author.name,
    time,
    channelId,
    sequence: 0,
    noteId: id,
    executionIds: [],
    citations: citations.map(bare),
  };
}

export function ofMessage(message: Message): Recollection {
  const { text, author, time, channelId, sequence } = message;
  const executionIds = executionsIn(message)
    .flatMap(({ id, outcome }) => (outcome ? id : []))
    .slice(0, MAX_EXECUTION_IDS);
  const citations = message.citations.map(bare);
  return { text, authorName: author?.name ?? '', time, channelId, sequence, noteId: '', executionIds, citations };
}

/** Outside the worker's selector a change shows only its time and verdict, and a read or a card nothing. */
export function shownTo(worker: Worker, message: Message): Recollection[] {
  if (isWithinSelector(worker, message)) return [ofMessage(message)];
  const { execution, fleetRun, time, channelId, sequence } = message;
  if (!(execution ?? fleetRun)?.approvalId) return [];
  const verdicts = [...new Set(executionsIn(message).map((run) => verdictLabel(run)))];
  const text = `A change outside your machines: ${verdicts.join(', ')}.`;
  return [Recollection.create({ text, authorName: 'Nythronix', time, channelId, sequence })];
}

/** Without the command and its words: whoever may still read those gets them from svc-exec. */
function bare({ executionId, line }: Citation): Citation {
  return Citation.create({ executionId, line });
}

/** Speech and outcomes. The rest of a log is the product's notices, and states that a later entry replaces. */
export function isMemorable({ approval, execution, fleetRun, task, notice }: Message): boolean {
  if (approval) return approval.state !== 'APPROVAL_STATE_PENDING';
  if (execution) return execution.state !== 'EXECUTION_STATE_PENDING' && execution.state !== 'EXECUTION_STATE_RUNNING';
  if (fleetRun) return fleetRun.state !== 'FLEET_RUN_STATE_RUNNING';
  if (task) return task.state !== 'TASK_STATE_DONE';
  return !notice;
}

/** A prompt holds text as a JSON string, where a control character takes six bytes. */
export function quotedBytes(text: string): number {
  return Buffer.byteLength(JSON.stringify(text));
}

export function bytesOf(records: Recollection[]): number {
  return records.reduce(
    (bytes, { text, authorName, executionIds, citations }) =>
      bytes +
      quotedBytes(text) +
      Buffer.byteLength(authorName) +
      FRAME_BYTES +
      (executionIds.length + citations.length) * REFERENCE_BYTES,
    0,
  );
}

/** The text's head and tail, within a limit on its quoted size. */
export function fitted(text: string, maxBytes: number): string {
  let shortened = text;
  for (let bytes = maxBytes; quotedBytes(shortened) > maxBytes; bytes = Math.floor(bytes * 0.75)) {
    if (bytes === 0) return '';
    shortened = headAndTail(text, bytes);
  }
  return shortened;
}

/** The first records that fit the budget. A long one is shortened, so that it cannot crowd out the others. */
export function withinBudget(records: Recollection[], budgetBytes: number): Recollection[] {
  const kept: Recollection[] = [];
  let bytes = 0;
  for (const record of records) {
    const shortened = { ...record, text: fitted(record.text, Math.floor(budgetBytes / 2)) };
    if ((bytes += bytesOf([shortened])) > budgetBytes) break;
    kept.push(shortened);
  }
  return kept;
}
