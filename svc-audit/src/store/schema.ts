import type { Schema } from '@nythronix/kit/service/store/dataSource';
import { eventEntity } from './events.ts';
import { headEntity } from './heads.ts';
import { migrations } from './migrations.ts';

export const schema: Schema = { area: 'audit', entities: [eventEntity, headEntity], migrations };
