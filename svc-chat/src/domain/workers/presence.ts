// Whether a worker is online: its current epoch has sent a heartbeat, and not long ago.
import { fromNow } from '@nythronix/kit/common/clock';
import { boundedPhrase } from '@nythronix/kit/common/phrase';
import type { Database } from '@nythronix/kit/service/store/database';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { HeartbeatRequest } from '@nythronix/proto/chat';
import { reviseChannels } from '../../store/channels.ts';
import { findMemberships } from '../../store/members.ts';
import { findSilentWorkers, updateOnlineWorker, type WorkerRow, workerRows } from '../../store/workers.ts';
import { topics } from '../topics.ts';
import { staleEpoch, workerCatalog } from './workerCatalog.ts';

export async function recordHeartbeat(database: Database, caller: Principal, report: HeartbeatRequest): Promise<void> {
  const { id, organizationId, epoch = 0 } = caller;
  const [model, problem] = [report.model, boundedPhrase(report.problemPhrase, report.problem)];
  const beat = { model, problem, heartbeatTime: database.clock.now() };
  if (!report.leaving && (await updateOnlineWorker(database, { id, organizationId, epoch, model, problem }, beat)))
    return;

  await database.transaction(async (transaction) => {
    const worker = await workerCatalog.lock(transaction, organizationId, id);
    if (worker.epoch !== epoch) throw staleEpoch();
    await changePresence(transaction, worker, { ...beat, online: !report.leaving, heardFrom: true });
  });
}

/** Any replica may do this, and several at once. */
export async function markSilentWorkersOffline(database: Database, silenceMs: number): Promise<void> {
  const cutoff = fromNow(database.clock, -silenceMs);
  const silent = await findSilentWorkers(database, cutoff);
  for (const { id, organizationId } of silent) {
    await database.transaction(async (transaction) => {
      const worker = await workerCatalog.lock(transaction, organizationId, id);
      const isStillSilent = worker.online && worker.heartbeatTime !== null && worker.heartbeatTime < cutoff;
      if (isStillSilent) await changePresence(transaction, worker, { online: false });
    });
  }
}

/** Voids the running copy of a locked worker. The new epoch is claimed if a supervisor is starting a copy in it. */
export function raiseEpoch(
  transaction: Transaction,
  worker: WorkerRow,
  { epochClaimed }: { epochClaimed: boolean },
): Promise<WorkerRow> {
  const fresh = {
    epoch: worker.epoch + 1,
    epochClaimed,
    epochTime: transaction.clock.now(),
    heardFrom: false,
    online: false,
  };
  return changePresence(transaction, worker, fresh);
}

async function changePresence(
  transaction: Transaction,
  worker: WorkerRow,
  changes: Partial<WorkerRow> & { online: boolean },
): Promise<WorkerRow> {
  await workerRows.update(transaction, worker.id, changes);
  transaction.wake(topics.worker(worker.id));
  transaction.changed(worker.organizationId, 'workers');
  if (changes.online !== worker.online) await showInChannels(transaction, worker);
  return { ...worker, ...changes };
}

/** Has the worker's channels show its new name or status. */
export async function showInChannels(transaction: Transaction, worker: WorkerRow): Promise<void> {
  const channelIds = (await findMemberships(transaction, worker)).map(({ channelId }) => channelId);
  await reviseChannels(transaction, channelIds);
  transaction.wake(topics.channels(worker.organizationId));
}
