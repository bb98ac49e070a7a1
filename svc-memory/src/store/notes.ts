import { columns } from '@nythronix/kit/service/store/columns';
import { indexedTerms, searchQuery } from '@nythronix/kit/service/searchTerms';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Actor } from '@nythronix/proto/common';
import { EntitySchema, LessThan, type SelectQueryBuilder } from 'typeorm';

export interface NoteRow {
  /** The id of the summary that folds it. A worker reads only the notebook that its task reaches. */
  notebookId: string;
  position: number;
  id: string;
  organizationId: string;
  workerId: string;
  channelId: string;
  text: string;
  author: Actor;
  time: Date;
  supersedesId: string;
  supersededById: string;
  requestKey: string;
}

const { key, text, time, json, bigint } = columns;

export const noteEntity = new EntitySchema<NoteRow & { searchTerms: string }>({
  name: 'memory_notes',
  columns: {
    notebookId: key,
    position: { ...bigint, primary: true },
    id: text,
    organizationId: text,
    workerId: text,
    channelId: text,
    text,
    author: json,
    time,
    supersedesId: text,
    supersededById: text,
    requestKey: text,
    searchTerms: { ...text, select: false },
  },
});

export async function insertNote({ manager }: Session, note: NoteRow): Promise<void> {
  await manager.insert(noteEntity, { ...note, searchTerms: indexedTerms(note.notebookId, note.text) });
}

function standingNotes({ manager }: Session, notebookId: string): SelectQueryBuilder<NoteRow> {
  return manager.createQueryBuilder<NoteRow>(noteEntity, 'note').where({ notebookId, supersededById: '' });
}

/** The newest first. */
export function latestNotes(session: Session, notebookId: string, limit: number): Promise<NoteRow[]> {
  return standingNotes(session, notebookId).orderBy('note.position', 'DESC').limit(limit).getMany();
}

/** With superseded ones, so that their positions are passed too. */
export function notesAfter(
  { manager }: Session,
  notebookId: string,
  { after, limit }: { after: number; limit: number },
): Promise<NoteRow[]> {
  return manager
    .createQueryBuilder(noteEntity, 'note')
    .where({ notebookId })
    .andWhere('note.position > :after', { after })
    .orderBy('note.position')
    .limit(limit)
    .getMany();
}

/** The best matches first, and among equals the newest. */
export async function searchNotes(
  session: Session,
  notebookId: string,
  { query, limit }: { query: string; limit: number },
): Promise<NoteRow[]> {
  const terms = searchQuery(notebookId, query, 'any');
  if (!terms) return [];
  const match = 'MATCH (search_terms) AGAINST (:terms IN BOOLEAN MODE)';
  return standingNotes(session, notebookId)
    .andWhere(match, { terms })
    .addSelect(match, 'score')
    .orderBy('score', 'DESC')
    .addOrderBy('note.position', 'DESC')
    .limit(limit)
    .getMany();
}

type NoteKey = { id: string; organizationId?: string } | { requestKey: string };

export function findNote({ manager }: Session, key: NoteKey): Promise<NoteRow | null> {
  return manager.findOneBy(noteEntity, key);
}

export function getNote({ manager }: Session, id: string): Promise<NoteRow> {
  return manager.findOneByOrFail(noteEntity, { id });
}

/** The newest first. */
export function listNotes(
  { manager }: Session,
  worker: Pick<NoteRow, 'organizationId' | 'workerId'>,
  beforeId: string | undefined,
  take: number,
): Promise<NoteRow[]> {
  return manager.find(noteEntity, {
    where: { ...worker, ...(beforeId && { id: LessThan(beforeId) }) },
    order: { id: 'DESC' },
    take,
  });
}

/** False if the note has a successor already. */
export async function markSuperseded({ manager }: Session, id: string, supersededById: string): Promise<boolean> {
  return (await manager.update(noteEntity, { id, supersededById: '' }, { supersededById })).affected === 1;
}
