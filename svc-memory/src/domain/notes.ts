import { notFound, refused, requestIdReused } from '@nythronix/kit/common/errors';
import { newId, requestKeyOf } from '@nythronix/kit/client/ids';
import { type Page, readPage } from '@nythronix/kit/service/paging';
import { actorOf, type Principal } from '@nythronix/kit/service/principal';
import type { Session } from '@nythronix/kit/service/store/session';
import { type ListNotesRequest, Note, type RememberRequest, type SupersedeNoteRequest } from '@nythronix/proto/memory';
import { findNote, insertNote, listNotes, markSuperseded, type NoteRow } from '../store/notes.ts';
import { lockOrCreate, lockSummary, type SummaryRow, updateSummary } from '../store/summaries.ts';
import type { Sources } from './records.ts';
import { dueTopic, type RollupQueue } from './rollupQueue.ts';

type Draft = Pick<NoteRow, 'channelId' | 'text' | 'author' | 'supersedesId' | 'requestKey' | 'citations'>;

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
    const { citations, text: checked } = await this.sources.chat.checkCitations(caller, taskId, text);
    const { channelId } = reach.task;
    const draft = { ...draftOf(caller, requestId, checked), citations, channelId, supersedesId: '' };
    const { notebook, note } = await this.sources.database.transaction(async (transaction) => {
      const notebook = await lockOrCreate(transaction, reach.notebook);
      transaction.changed(caller.organizationId, 'notes', 'summaries');
      return { notebook, note: (await findRepeat(transaction, draft)) ?? (await append(transaction, notebook, draft)) };
    });
    this.queue.schedule(notebook);
    return describeNote(note);
  }

  async supersede(caller: Principal, { requestId, noteId, text }: SupersedeNoteRequest): Promise<Note> {
    const { organizationId } = caller;
    const { notebook, note } = await this.sources.database.transaction(async (transaction) => {
      const wrong = await findNote(transaction, { organizationId, id: noteId.trim() });
      if (!wrong) throw notFound('memory.note_not_found', { id: noteId });
      const { id, notebookId, channelId, workerId } = wrong;
      transaction.changed(organizationId, 'notes', 'summaries');
      const notebook = await lockSummary(transaction, notebookId);
      const draft = { ...draftOf(caller, requestId, text), channelId, supersedesId: id, citations: [] };
      const repeat = await findRepeat(transaction, draft);
      if (repeat) return { notebook, note: repeat };

      const note = await append(transaction, notebook, draft);
      if (!(await markSuperseded(transaction, id, note.id))) throw refused('memory.already_superseded');
      // A rollup under way may hold the wrong note, and a notebook that has folded it must be rewritten now.
      await updateSummary(transaction, notebook, {
        version: notebook.version + 1,
        ...((wrong.position <= notebook.foldedPosition || notebook.offerTime) && {
          offerTime: transaction.clock.now(),
        }),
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
    const { database } = this.sources;
    return readPage<Note>(request, {
      async read(cursor, take) {
        return (await listNotes(database, { organizationId, workerId: request.workerId }, cursor, take)).map(
          describeNote,
        );
      },
      cursorOf: ({ id }) => id,
      bytesOf: (note) => Note.encode(note).finish().length,
    });
  }
}

function draftOf(caller: Principal, requestId: string, text: string): Pick<Draft, 'text' | 'author' | 'requestKey'> {
  return { text: text.trim(), author: actorOf(caller), requestKey: requestKeyOf(caller, requestId) };
}

async function findRepeat(session: Session, draft: Draft): Promise<NoteRow | null> {
  const earlier = await findNote(session, { requestKey: draft.requestKey });
  const differs = (['text', 'channelId', 'supersedesId'] as const).some((key) => earlier?.[key] !== draft[key]);
  if (earlier && differs) throw requestIdReused();
  return earlier;
}

async function append(session: Session, notebook: SummaryRow, draft: Draft): Promise<NoteRow> {
  const { id: notebookId, organizationId, workerId } = notebook;
  const [position, time] = [notebook.lastPosition + 1, session.clock.now()];
  const note = { ...draft, id: newId(), notebookId, position, organizationId, workerId, time, supersededById: '' };
  await insertNote(session, note);
  await updateSummary(session, notebook, { lastPosition: position, checkTime: time });
  return note;
}

function describeNote({ id, workerId, channelId, text, author, time, supersededById, citations }: NoteRow): Note {
  return { id, workerId, channelId, text, author, time, supersededById, citations };
}
