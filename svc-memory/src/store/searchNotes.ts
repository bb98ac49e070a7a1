import { queryWordsOf, termsOf } from '@nythronix/kit/service/searchTerms';
import type { Database } from '@nythronix/kit/service/store/database';
import { catchUp, type RecordSource, SearchIndex } from '@nythronix/kit/service/store/searchIndex';
import type { Session } from '@nythronix/kit/service/store/session';
import { type NoteRow, notesAfter, standingNotesAt } from './notes.ts';

const NOTES_AT_ONCE = 1000;
/** More than are wanted, since some may be superseded. */
const HITS_TO_READ = 50;
const CATCH_UP_MS = 3000;

const index = new SearchIndex('memory');

/** One notebook, or all that have notes to index. */
export async function indexNotes(database: Database, signal: AbortSignal, notebookId?: string): Promise<void> {
  const lagging = await database.manager.query<{ id: string }[]>(
    `SELECT id FROM memory_summaries LEFT JOIN ${index.heads} ON scope_id = id
     WHERE kind = 'SUMMARY_KIND_NOTEBOOK' AND last_position > COALESCE(position, 0) ${notebookId ? 'AND id = ?' : ''}`,
    notebookId ? [notebookId] : [],
  );
  await catchUp(
    lagging.map(({ id }) => id),
    (id) => index.advance(database, id, notesOf(id)),
    signal,
  );
}

/** After a note's text has changed. */
export function reindexFrom(transaction: Session, notebookId: string, position: number): Promise<void> {
  return index.rewind(transaction, notebookId, position);
}

/** Those with all of the words, newest first, and then the best of those with some. */
export async function searchNotes(
  database: Database,
  notebookId: string,
  { query, limit }: { query: string; limit: number },
): Promise<NoteRow[]> {
  await indexNotes(database, AbortSignal.timeout(CATCH_UP_MS), notebookId);
  const search = { scopeIds: [notebookId], words: queryWordsOf(query), limit: HITS_TO_READ };
  const hits = await index.withAllWords(database, search);
  if (hits.length < HITS_TO_READ && search.words.length > 1) hits.push(...(await index.best(database, search)));
  const positions = [...new Set(hits.map(({ position }) => position))];
  const notes = await standingNotesAt(database, notebookId, positions);
  return positions.flatMap((position) => notes.find((note) => note.position === position) ?? []).slice(0, limit);
}

function notesOf(notebookId: string): RecordSource {
  return async (session, after) => {
    const notes = await notesAfter(session, notebookId, { after, limit: NOTES_AT_ONCE });
    const records = notes.map(({ position, text }) => ({ position, terms: termsOf(text) }));
    return { records, through: notes.at(-1)?.position ?? after };
  };
}
