import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import { EntitySchema } from 'typeorm';
import { namedColumns, type NamedRow, NamedRows } from './namedRows.ts';

export interface PresetRow extends NamedRow {
  instructions: string;
  mcpServers: string[];
}

export const presetEntity = new EntitySchema<PresetRow>({
  name: 'chat_presets',
  columns: { ...namedColumns, instructions: columns.text, mcpServers: columns.json },
});

export const presetRows = new NamedRows(presetEntity);

export function findOwnPresets({ manager }: Session, organizationId: string): Promise<PresetRow[]> {
  return manager.find(presetEntity, { where: { organizationId }, order: { nameKey: 'ASC' } });
}
