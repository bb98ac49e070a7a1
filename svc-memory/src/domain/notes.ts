import { notFound, refused, requestIdReused } from '@nythronix/kit/common/errors';
import { newId, requestKeyOf } from '@nythronix/kit/client/ids';
import { type Page, readPage } from '@nythronix/kit/service/paging';
import { actorOf, type Principal } from '@nythronix/kit/service/principal';
import { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { ListNotesRequest, Note, RememberRequest, SupersedeNoteRequest } from '@nythronix/proto/memory';
import { type EntityManager, LessThan } from 'typeorm';
import { insertNote, noteEntity, type NoteRow } from '../store/notes.ts';
import { lockOrCreate, summaryEntity, type SummaryRow, updateSummary } from '../store/summaries.ts';
import type { Sources } from './records.ts';
import { dueTopic, type RollupQueue } from './rollupQueue.ts';

type Draft = Pick<NoteRow, 'channelId' | 'text' | 'author' | 'supersedesId' | 'requestKey'>;

/** Notes are only ever added. The lock on a notebook's row puts its notes in commit order, so a rollup skips none. */
export class Notes {
  private readonly sources: Sources;
  private readonly queue: RollupQueue;

  constructor(sources: Sources, queue: RollupQueue) {
    this.sources = sources;
    this.queue = queue;
  }

  async remember(caller: Principal, { requestId, taskId, text }: RememberRequest): Promise<Note> {
    const reach = await this.sources.chat.reachOf(caller, taskId);
    const draft = { ...draftOf(caller, requestId, text), channelId: reach.task.channelId, supersedesId: '' };
    const { notebook, note } = await this.sources.database.transaction(async ({ manager }) => {
      const notebook = await lockOrCreate(manager, reach.notebook);
      return { notebook, note: (await findRepeat(manager, draft)) ?? (await append(manager, notebook, draft)) };
    });
    this.queue.schedule(notebook);
    return describeNote(note);
  }

  async supersede(caller: Principal, { requestId, noteId, text }: SupersedeNoteRequest): Promise<Note> {
    const { organizationId } = caller;
    const { notebook, note } = await this.sources.database.transaction(async (transaction) => {
      const { manager } = transaction;
      const wrong = await manager.findOneBy(noteEntity, { organizationId, id: noteId.trim() });
      if (!wrong) throw notFound('memory.note_not_found', `There is no note ${noteId}. List the worker's notes.`);
      const { id, notebookId, channelId, workerId } = wrong;
      const notebook = await manager.findOneOrFail(summaryEntity, { where: { id: notebookId }, lock: FOR_UPDATE });
      const draft = { ...draftOf(caller, requestId, text), channelId, supersedesId: id };
      const repeat = await findRepeat(manager, draft);
      if (repeat) return { notebook, note: repeat };

      const note = await append(manager, notebook, draft);
      const { affected } = await manager.update(noteEntity, { id, supersededById: '' }, { supersededById: note.id });
      if (!affected)
        throw refused('memory.already_superseded', 'This note was corrected already. Correct the new one.');
      // A rollup under way may hold the wrong note, and a notebook that has folded it must be rewritten now.
      await updateSummary(manager, notebook, {
        version: notebook.version + 1,
        ...((wrong.position <= notebook.foldedPosition || notebook.offerTime) && { offerTime: new Date() }),
      });
      transaction.wake(dueTopic(workerId));
      transaction.audit(organizationId, caller, {
        action: 'memory.note.superseded',
        subjectId: id,
        channelId,
        details: { worker_id: workerId, new_note_id: note.id },
      });
      return { notebook, note };
    });
    this.queue.schedule(notebook);
    return describeNote(note);
  }

  list(organizationId: string, request: ListNotesRequest): Promise<Page<Note>> {
    const { manager } = this.sources.database;
    return readPage<Note>(request, {
      async read(cursor, take) {
        const where = { organizationId, workerId: request.workerId, ...(cursor && { id: LessThan(cursor) }) };
        return (await manager.find(noteEntity, { where, order: { id: 'DESC' }, take })).map(describeNote);
      },
      cursorOf: ({ id }) => id,
      bytesOf: ({ text }) => Buffer.byteLength(text),
    });
  }
}

function draftOf(caller: Principal, requestId: string, text: string): Pick<Draft, 'text' | 'author' | 'requestKey'> {
  return { text: text.trim(), author: actorOf(caller), requestKey: requestKeyOf(caller, requestId) };
}

async function findRepeat(manager: EntityManager, draft: Draft): Promise<NoteRow | null> {
  const earlier = await manager.findOneBy(noteEntity, { requestKey: draft.requestKey });
  const differs = (['text', 'channelId', 'supersedesId'] as const).some((key) => earlier?.[key] !== draft[key]);
  if (earlier && differs) throw requestIdReused();
  return earlier;
}

async function append(manager: EntityManager, notebook: SummaryRow, draft: Draft): Promise<NoteRow> {
  const { id: notebookId, organizationId, workerId } = notebook;
  const [position, time] = [notebook.lastPosition + 1, new Date()];
  const note = { ...draft, id: newId(), notebookId, position, organizationId, workerId, time, supersededById: '' };
  await insertNote(manager, note);
  await updateSummary(manager, notebook, { lastPosition: position, checkTime: time });
  return note;
}

function describeNote({ id, workerId, channelId, text, author, time, supersededById }: NoteRow): Note {
  return { id, workerId, channelId, text, author, time, supersededById };
}
