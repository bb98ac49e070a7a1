import type { Schema } from '@nythronix/kit/service/store/dataSource';
import { migrations } from './migrations.ts';
import { noteEntity } from './notes.ts';
import { summaryEntity } from './summaries.ts';

export const schema: Schema = { area: 'memory', entities: [noteEntity, summaryEntity], migrations };
