import { columns } from '@nythronix/kit/service/store/columns';
import { Table } from '@nythronix/kit/service/store/table';
import type { DesiredState, MemoryScope, ObservedState, WorkerSettings } from '@nythronix/proto/chat';
import { type EntityManager, EntitySchema } from 'typeorm';
import { namedColumns, type NamedRow } from './namedRows.ts';

export interface WorkerRow extends NamedRow, WorkerSettings {
  memoryScope: MemoryScope;
  desiredState: DesiredState;
  observedState: ObservedState;
  observedReason: string;
  epoch: number;
  epochClaimed: boolean;
  epochTime: Date;
  /** This epoch has sent a heartbeat. */
  heardFrom: boolean;
  /** Stored, not worked out from the time, so that each change of it can be announced. */
  online: boolean;
  heartbeatTime: Date | null;
  model: string;
  problem: string;
}

const { text, integer, boolean, time, bigint } = columns;

export const workerEntity = new EntitySchema<WorkerRow>({
  name: 'chat_workers',
  columns: {
    ...namedColumns,
    memoryScope: text,
    presetId: text,
    zone: text,
    machineSelector: text,
    dailyTokenCap: bigint,
    desiredState: text,
    observedState: text,
    observedReason: text,
    epoch: integer,
    epochClaimed: boolean,
    epochTime: time,
    heardFrom: boolean,
    online: boolean,
    heartbeatTime: { ...time, nullable: true },
    model: text,
    problem: text,
  },
});

const workers = new Table(workerEntity);

export async function findWorker(
  manager: EntityManager,
  organizationId: string,
  id: string,
): Promise<WorkerRow | undefined> {
  return (await workers.select(manager, 'organization_id = ? AND id = ?', [organizationId, id]))[0];
}
