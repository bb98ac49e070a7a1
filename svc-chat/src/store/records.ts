import { columns } from '@nythronix/kit/columns';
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

export function findOpenRecords(
  manager: EntityManager,
  organizationId: string,
  channelIds: string[],
): Promise<RecordRow[]> {
  return manager.findBy(recordEntity, { organizationId, channelId: In(channelIds), isOpen: true });
}
