import { type NyxError, unauthenticated } from '@nythronix/kit/common/errors';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Worker, WorkerSettings } from '@nythronix/proto/chat';
import type { EntityManager } from 'typeorm';
import { workerEntity, type WorkerRow } from '../../store/workers.ts';
import { Catalog } from '../catalog.ts';

export const workerCatalog = new Catalog('worker', workerEntity);

export function staleEpoch(): NyxError {
  return unauthenticated('worker.stale_epoch', 'The worker has a newer epoch, so this copy must exit.');
}

/** The calling worker, unless a restart or a newer copy has voided its epoch. */
export async function currentCopy(manager: EntityManager, caller: Principal): Promise<WorkerRow> {
  const worker = await workerCatalog.get(manager, caller.organizationId, caller.id);
  if (worker.epoch !== caller.epoch) throw staleEpoch();
  return worker;
}

export function settingsOf({ presetId, zone, machineSelector, dailyTokenCap }: WorkerSettings): WorkerSettings {
  return { presetId, zone, machineSelector, dailyTokenCap };
}

export function describeWorker(worker: WorkerRow): Worker {
  const { id, name, memoryScope, desiredState, observedState, observedReason, online, epoch, model, problem } = worker;
  return {
    id,
    name,
    memoryScope,
    settings: settingsOf(worker),
    desiredState,
    observedState,
    observedReason,
    online,
    heartbeatTime: worker.heartbeatTime ?? undefined,
    epoch,
    model,
    problem,
  };
}
