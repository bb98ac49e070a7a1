import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Citation } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import { Note } from '@nythronix/proto/memory';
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
  citations: Citation[];
}

const { key, text, time, json, bigint } = columns;

export const noteEntity = new EntitySchema<NoteRow>({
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
    // Stored as a Note that holds nothing else.
    citations: {
      type: 'mediumblob',
      nullable: true,
      transformer: {
        to: (citations: Citation[]) => Buffer.from(Note.encode(Note.create({ citations })).finish()),
        from: (bytes: Buffer | null) => (bytes ? Note.decode(bytes).citations : []),
      },
    },
  },
});

export async function insertNote({ manager }: Session, note: NoteRow): Promise<void> {
  await manager.insert(noteEntity, note);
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

export async function standingNotesAt(session: Session, notebookId: string, positions: number[]): Promise<NoteRow[]> {
  if (positions.length === 0) return [];
  return standingNotes(session, notebookId).andWhere('note.position IN (:...positions)', { positions }).getMany();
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
