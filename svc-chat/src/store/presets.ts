import { columns } from '@nythronix/kit/service/store/columns';
import { EntitySchema } from 'typeorm';
import { namedColumns, type NamedRow } from './namedRows.ts';

export interface PresetRow extends NamedRow {
  instructions: string;
  mcpServers: string[];
}

export const presetEntity = new EntitySchema<PresetRow>({
  name: 'chat_presets',
  columns: { ...namedColumns, instructions: columns.text, mcpServers: columns.json },
});
