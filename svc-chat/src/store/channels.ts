import { columns } from '@nythronix/kit/columns';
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

export function readHeads(manager: EntityManager, organizationId: string): Promise<ChannelHead[]> {
  return manager.find(channelEntity, {
    select: { id: true, lastSequence: true, revision: true },
    where: { organizationId },
  });
}

export async function reviseChannels(manager: EntityManager, ids: string[]): Promise<void> {
  if (ids.length > 0) await manager.increment(channelEntity, { id: In(ids) }, 'revision', 1);
}
