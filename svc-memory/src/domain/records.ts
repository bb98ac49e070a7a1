// Notes and messages in the one shape that a prompt, a rollup and a search all use.
import type { Database } from '@nythronix/kit/service/store/database';
import { headAndTail } from '@nythronix/kit/common/headAndTail';
import type { Message } from '@nythronix/proto/chat';
import type { Recollection } from '@nythronix/proto/memory';
import type { NoteRow } from '../store/notes.ts';
import type { Chat } from './chat.ts';

/** The time and punctuation that a worker puts around a record. */
const FRAME_BYTES = 24;

/** Where the raw records are. */
export interface Sources {
  database: Database;
  chat: Chat;
}

export function ofNote({ id, text, author, time, channelId }: NoteRow): Recollection {
  return { text, authorName: author.name, time, channelId, sequence: 0, noteId: id };
}

export function ofMessage({ text, author, time, channelId, sequence }: Message): Recollection {
  return { text, authorName: author?.name ?? '', time, channelId, sequence, noteId: '' };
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
    (bytes, { text, authorName }) => bytes + quotedBytes(text) + Buffer.byteLength(authorName) + FRAME_BYTES,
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
