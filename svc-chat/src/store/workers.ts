import type { Phrase } from '@nythronix/kit/common/phrase';
import { columns, readPhrase, storedPhrase } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import type { DesiredState, MemoryScope, ObservedState, WorkerSettings } from '@nythronix/proto/chat';
import { EntitySchema, In, LessThan, MoreThan, Raw } from 'typeorm';
import { namedColumns, type NamedRow, NamedRows } from './namedRows.ts';

export interface WorkerRow extends NamedRow, WorkerSettings {
  memoryScope: MemoryScope;
  desiredState: DesiredState;
  observedState: ObservedState;
  observedReason: Phrase;
  epoch: number;
  epochClaimed: boolean;
  epochTime: Date;
  /** This epoch has sent a heartbeat. */
  heardFrom: boolean;
  /** Stored, not worked out from the time, so that each change of it can be announced. */
  online: boolean;
  heartbeatTime: Date | null;
  model: string;
  problem: Phrase;
  archived: boolean;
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
    observedReason: columns.phrase,
    epoch: integer,
    epochClaimed: boolean,
    epochTime: time,
    heardFrom: boolean,
    online: boolean,
    heartbeatTime: { ...time, nullable: true },
    model: text,
    problem: columns.phrase,
    archived: boolean,
  },
});

export const workerRows = new NamedRows(workerEntity);

/** What a worker's calls need to know of it. */
export type WorkerStatus = Omit<
  WorkerRow,
  Exclude<keyof NamedRow, 'id' | 'organizationId' | 'name'> | 'epochClaimed' | 'epochTime' | 'heardFrom'
>;

interface StoredForms {
  online: number;
  archived: number;
  observedReason: string;
  problem: string;
}

/** Plain SQL, since every call of a worker waits for it. */
export async function findWorker(
  { manager }: Session,
  organizationId: string,
  id: string,
): Promise<WorkerStatus | undefined> {
  const [row] = await manager.query<(Omit<WorkerStatus, keyof StoredForms> & StoredForms)[]>(
    `SELECT id, organization_id AS organizationId, name, memory_scope AS memoryScope,
       preset_id AS presetId, zone, machine_selector AS machineSelector,
       daily_token_cap AS dailyTokenCap, desired_state AS desiredState, observed_state AS observedState,
       observed_reason AS observedReason, epoch, online, heartbeat_time AS heartbeatTime, model, problem, archived
     FROM chat_workers WHERE organization_id = ? AND id = ?`,
    [organizationId, id],
  );
  return (
    row && {
      ...row,
      online: Boolean(row.online),
      archived: Boolean(row.archived),
      observedReason: readPhrase(row.observedReason),
      problem: readPhrase(row.problem),
      dailyTokenCap: Number(row.dailyTokenCap),
    }
  );
}

export function findWorkersByNames(
  { manager }: Session,
  organizationId: string,
  nameKeys: string[],
): Promise<WorkerRow[]> {
  return manager.findBy(workerEntity, { organizationId, nameKey: In(nameKeys) });
}

export function findWorkersWithPreset(
  { manager }: Session,
  organizationId: string,
  presetId: string,
): Promise<WorkerRow[]> {
  return manager.findBy(workerEntity, { organizationId, presetId });
}

/** Of every organization. */
export function listAllWorkers({ manager }: Session, afterId: string, take: number): Promise<WorkerRow[]> {
  return manager.find(workerEntity, { where: { id: MoreThan(afterId) }, order: { id: 'ASC' }, take });
}

export function findSilentWorkers({ manager }: Session, since: Date): Promise<WorkerRow[]> {
  return manager.findBy(workerEntity, { online: true, heartbeatTime: LessThan(since) });
}

/** False if that copy of the worker is not online, or last reported something else. */
export async function updateOnlineWorker(
  { manager }: Session,
  copy: Pick<WorkerRow, 'id' | 'organizationId' | 'epoch' | 'model' | 'problem'>,
  changes: Partial<WorkerRow>,
): Promise<boolean> {
  const problem = Raw((column) => `${column} = :reported`, { reported: storedPhrase(copy.problem) });
  return (await manager.update(workerEntity, { ...copy, problem, online: true }, changes)).affected === 1;
}
