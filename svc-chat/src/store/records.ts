import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import { EntitySchema, In } from 'typeorm';

/** Where the newest revision of another service's approval, execution or fleet run, or of a task's end, stands in the log. */
export interface RecordRow {
  id: string;
  organizationId: string;
  channelId: string;
  taskId: string;
  revision: number;
  sequence: number;
  kind: 'card' | 'read' | 'change' | 'ending';
  /** A card that waits, or a change that is running. */
  isOpen: boolean;
}

const { key, text, integer, boolean, bigint } = columns;

export const recordEntity = new EntitySchema<RecordRow>({
  name: 'chat_records',
  columns: {
    id: key,
    organizationId: text,
    channelId: text,
    taskId: text,
    revision: integer,
    sequence: bigint,
    kind: text,
    isOpen: boolean,
  },
});

/** Plain SQL, like `saveRecord`: every trace of a command waits for both. */
export async function findRecord(
  { manager }: Session,
  organizationId: string,
  id: string,
): Promise<Pick<RecordRow, 'revision' | 'isOpen'> | undefined> {
  const [row] = await manager.query<{ revision: number; is_open: number }[]>(
    'SELECT revision, is_open FROM chat_records WHERE organization_id = ? AND id = ?',
    [organizationId, id],
  );
  return row && { revision: row.revision, isOpen: Boolean(row.is_open) };
}

export async function saveRecord({ manager }: Session, row: RecordRow, { isNew }: { isNew: boolean }): Promise<void> {
  const { id, organizationId, channelId, taskId, revision, sequence, kind, isOpen } = row;
  await (isNew
    ? manager.query(
        'INSERT INTO chat_records (id, organization_id, channel_id, task_id, revision, sequence, kind, is_open) VALUES (?)',
        [[id, organizationId, channelId, taskId, revision, sequence, kind, isOpen]],
      )
    : manager.query('UPDATE chat_records SET revision = ?, sequence = ?, kind = ?, is_open = ? WHERE id = ?', [
        revision,
        sequence,
        kind,
        isOpen,
        id,
      ]));
}

/** A task's changes, and its ending if it has one. */
export function findTaskRecords({ manager }: Session, organizationId: string, taskId: string): Promise<RecordRow[]> {
  return manager.findBy(recordEntity, { organizationId, taskId, kind: In(['change', 'ending']) });
}

export function findOpenRecords(
  { manager }: Session,
  organizationId: string,
  channelIds: string[],
): Promise<RecordRow[]> {
  return manager.findBy(recordEntity, { organizationId, channelId: In(channelIds), isOpen: true });
}
