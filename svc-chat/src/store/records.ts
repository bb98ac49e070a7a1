import { columns } from '@nythronix/kit/service/store/columns';
import { Table } from '@nythronix/kit/service/store/table';
import { type EntityManager, EntitySchema, In } from 'typeorm';

/** Where the newest revision of another service's approval, execution or fleet run stands in the log. */
export interface RecordRow {
  id: string;
  organizationId: string;
  channelId: string;
  taskId: string;
  revision: number;
  sequence: number;
  kind: 'card' | 'read' | 'change';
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

const records = new Table(recordEntity);

export async function findRecord(
  manager: EntityManager,
  organizationId: string,
  id: string,
): Promise<RecordRow | undefined> {
  return (await records.select(manager, 'organization_id = ? AND id = ?', [organizationId, id]))[0];
}

export async function saveRecord(manager: EntityManager, row: RecordRow, { isNew }: { isNew: boolean }): Promise<void> {
  const { id, ...change } = row;
  await (isNew ? records.insert(manager, [row]) : records.update(manager, change, 'id = ?', [id]));
}

export function findOpenRecords(
  manager: EntityManager,
  organizationId: string,
  channelIds: string[],
): Promise<RecordRow[]> {
  return manager.findBy(recordEntity, { organizationId, channelId: In(channelIds), isOpen: true });
}
