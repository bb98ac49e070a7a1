import type { Schema } from '@nythronix/kit/service/store/dataSource';
import { findingEntity } from './findings.ts';
import { fleetRunEntity } from './fleetRuns.ts';
import { migrations } from './migrations.ts';

export const schema: Schema = {
  area: 'exec',
  entities: [fleetRunEntity, findingEntity],
  migrations,
};
