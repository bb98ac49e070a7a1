import type { Schema } from '@nythronix/kit/service/store/dataSource';
import { executionEntity } from './executions.ts';
import { findingEntity } from './findings.ts';
import { fleetRunEntity } from './fleetRuns.ts';
import { machineEntity } from './machines.ts';
import { migrations } from './migrations.ts';

export const schema: Schema = {
  area: 'exec',
  entities: [machineEntity, executionEntity, fleetRunEntity, findingEntity],
  migrations,
};
