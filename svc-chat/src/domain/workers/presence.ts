// Whether a worker is online: its current epoch has sent a heartbeat, and not long ago.
import type { Database } from '@nythronix/kit/service/store/database';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { HeartbeatRequest } from '@nythronix/proto/chat';
import { LessThan } from 'typeorm';
import { reviseChannels } from '../../store/channels.ts';
import { memberEntity } from '../../store/members.ts';
import { workerEntity, type WorkerRow } from '../../store/workers.ts';
import { topics } from '../topics.ts';
import { staleEpoch, workerCatalog } from './workerCatalog.ts';

export async function recordHeartbeat(database: Database, caller: Principal, report: HeartbeatRequest): Promise<void> {
  const { id, organizationId, epoch = 0 } = caller;
  const beat = { model: report.model, problem: report.problem, heartbeatTime: new Date() };
  const { affected } = await database.manager.update(workerEntity, { id, organizationId, epoch, online: true }, beat);
  if (affected) return;

  await database.transaction(async (transaction) => {
    const worker = await workerCatalog.lock(transaction.manager, organizationId, id);
    if (worker.epoch !== epoch) throw staleEpoch();
    await changePresence(transaction, worker, { ...beat, online: true, heardFrom: true });
  });
}

/** Any replica may do this, and several at once. */
export async function markSilentWorkersOffline(database: Database, silenceMs: number): Promise<void> {
  const cutoff = new Date(Date.now() - silenceMs);
  const silent = await database.manager.findBy(workerEntity, { online: true, heartbeatTime: LessThan(cutoff) });
  for (const { id, organizationId } of silent) {
    await database.transaction(async (transaction) => {
      const worker = await workerCatalog.lock(transaction.manager, organizationId, id);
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
  const fresh = { epoch: worker.epoch + 1, epochClaimed, epochTime: new Date(), heardFrom: false, online: false };
  return changePresence(transaction, worker, fresh);
}

async function changePresence(
  transaction: Transaction,
  worker: WorkerRow,
  changes: Partial<WorkerRow> & { online: boolean },
): Promise<WorkerRow> {
  const { manager } = transaction;
  await manager.update(workerEntity, { id: worker.id }, changes);
  transaction.wake(topics.worker(worker.id));
  if (changes.online !== worker.online) {
    const channelIds = (await manager.findBy(memberEntity, { workerId: worker.id })).map(({ channelId }) => channelId);
    await reviseChannels(manager, channelIds);
    transaction.wake(topics.channels(worker.organizationId));
  }
  return { ...worker, ...changes };
}
