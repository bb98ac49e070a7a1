import { type NyxError, refused, unauthenticated } from '@nythronix/kit/common/errors';
import { problemFields } from '@nythronix/kit/common/phrase';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Worker, WorkerSettings } from '@nythronix/proto/chat';
import { findWorker, workerRows, type WorkerStatus } from '../../store/workers.ts';
import { Catalog } from '../catalog.ts';

export const workerCatalog = new Catalog('worker', workerRows);

export function staleEpoch(): NyxError {
  return unauthenticated('worker.stale_epoch/old_copy');
}

/** The calling worker, unless a restart or a newer copy has voided its epoch. */
export async function currentCopy(session: Session, caller: Principal): Promise<WorkerStatus> {
  const worker = (await findWorker(session, caller.organizationId, caller.id)) ?? workerCatalog.missing(caller.id);
  if (worker.epoch !== caller.epoch) throw staleEpoch();
  return worker;
}

export function requireNotArchived({ name, archived }: WorkerStatus): void {
  if (archived) throw refused('worker.archived', { worker: name });
}

export function settingsOf({ presetId, zone, machineSelector, dailyTokenCap }: WorkerSettings): WorkerSettings {
  return { presetId, zone, machineSelector, dailyTokenCap };
}

export function describeWorker(worker: WorkerStatus): Worker {
  const { id, name, memoryScope, desiredState, observedState, observedReason, online, epoch, model, problem } = worker;
  return {
    id,
    name,
    memoryScope,
    settings: settingsOf(worker),
    desiredState,
    observedState,
    observedReason: observedReason.text,
    observedReasonPhrase: observedReason.key ? observedReason : undefined,
    online,
    heartbeatTime: worker.heartbeatTime ?? undefined,
    epoch,
    model,
    ...problemFields(problem),
    archived: worker.archived,
  };
}
