import type { Worker } from '@nythronix/proto/chat';
import type { Recollection } from '@nythronix/proto/memory';
import { getNote, type NoteRow, notesAfter } from '../store/notes.ts';
import type { SummaryRow } from '../store/summaries.ts';
import { isMemorable, ofMessage, ofNote, shownTo, type Sources } from './records.ts';

const ENTRIES_AT_ONCE = 200;

/** The oldest records that a summary has not folded yet. */
export interface Backlog {
  records: Recollection[];
  /** The position of each record. */
  positions: number[];
  /** The last position that was read, whether or not it held a record. */
  endPosition: number;
  hasMore: boolean;
}

/** With no reader, it is only to be weighed. */
export function backlogOf(sources: Sources, summary: SummaryRow, reader?: Worker): Promise<Backlog> {
  return summary.kind === 'SUMMARY_KIND_NOTEBOOK' ? notesOf(sources, summary) : messagesOf(sources, summary, reader);
}

async function messagesOf({ chat }: Sources, summary: SummaryRow, reader?: Worker): Promise<Backlog> {
  const { organizationId, channelId, foldedPosition } = summary;
  const request = { channel: channelId, afterSequence: foldedPosition, pageSize: ENTRIES_AT_ONCE };
  const { messages, nextPageToken } = await chat.list(organizationId, request);
  const records = messages
    .filter(isMemorable)
    .flatMap((message) => (reader ? shownTo(reader, message) : ofMessage(message)));
  return {
    records,
    positions: records.map(({ sequence }) => sequence),
    endPosition: messages.at(-1)?.sequence ?? foldedPosition,
    hasMore: nextPageToken !== '',
  };
}

async function notesOf({ database }: Sources, notebook: SummaryRow): Promise<Backlog> {
  const { id, foldedPosition } = notebook;
  const notes = await notesAfter(database, id, { after: foldedPosition, limit: ENTRIES_AT_ONCE });
  const standing = notes.filter(({ supersededById }) => supersededById === '');

  /** A correction quotes the note that the notebook has folded, so that the model knows what to take out. */
  async function recordOf(note: NoteRow): Promise<Recollection> {
    let wrong = note;
    while (wrong.position > foldedPosition) {
      if (!wrong.supersedesId) return ofNote(note);
      wrong = await getNote(database, wrong.supersedesId);
    }
    return ofNote({ ...note, text: `${note.text}\nThis replaces a wrong note, which must go: ${wrong.text}` });
  }

  return {
    records: await Promise.all(standing.map(recordOf)),
    positions: standing.map(({ position }) => position),
    endPosition: notes.at(-1)?.position ?? foldedPosition,
    hasMore: notes.length === ENTRIES_AT_ONCE,
  };
}
