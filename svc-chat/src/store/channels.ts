import { columns } from '@nythronix/kit/service/store/columns';
import { Table } from '@nythronix/kit/service/store/table';
import { type EntityManager, EntitySchema, In } from 'typeorm';
import { namedColumns, type NamedRow } from './namedRows.ts';

export interface ChannelRow extends NamedRow {
  archived: boolean;
  lastSequence: number;
  /** Rises when the name, the members or their statuses change. */
  revision: number;
}
export type ChannelHead = Pick<ChannelRow, 'id' | 'lastSequence' | 'revision'>;

const { boolean, bigint } = columns;

export const channelEntity = new EntitySchema<ChannelRow>({
  name: 'chat_channels',
  columns: { ...namedColumns, archived: boolean, lastSequence: bigint, revision: bigint },
});

const channels = new Table(channelEntity);

export async function updateChannel(manager: EntityManager, id: string, change: Partial<ChannelRow>): Promise<void> {
  await channels.update(manager, change, 'id = ?', [id]);
}

export async function readHeads(manager: EntityManager, organizationId: string): Promise<ChannelHead[]> {
  const rows = await manager.query<Record<'id' | 'last_sequence' | 'revision', string>[]>(
    'SELECT id, last_sequence, revision FROM chat_channels WHERE organization_id = ?',
    [organizationId],
  );
  return rows.map((row) => ({ id: row.id, lastSequence: Number(row.last_sequence), revision: Number(row.revision) }));
}

export async function reviseChannels(manager: EntityManager, ids: string[]): Promise<void> {
  if (ids.length > 0) await manager.increment(channelEntity, { id: In(ids) }, 'revision', 1);
}
