import type { Database } from '@nythronix/kit/service/store/database';
import { refused } from '@nythronix/kit/common/errors';
import { type Page, type PageRequest, readPage } from '@nythronix/kit/service/paging';
import type { BeginEpochRequest, SupervisedWorker, Worker, WorkerReport } from '@nythronix/proto/chat';
import { MoreThan } from 'typeorm';
import { lastPollTime, recordPoll } from '../../store/supervisorPolls.ts';
import { workerEntity, type WorkerRow } from '../../store/workers.ts';
import { raiseEpoch } from './presence.ts';
import { describeWorker, workerCatalog } from './workerCatalog.ts';

/** What the supervisor learns and reports. It alone reaches across organizations. */
export class Supervision {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  async list(request: PageRequest): Promise<Page<SupervisedWorker>> {
    const { manager } = this.database;
    if (request.pageToken === '') await recordPoll(manager);
    const page = await readPage(request, {
      read: (cursor = '', take) =>
        manager.find(workerEntity, { where: { id: MoreThan(cursor) }, order: { id: 'ASC' }, take }),
      cursorOf: (worker) => worker.id,
    });
    return { ...page, items: page.items.map(supervisedWorkerOf) };
  }

  async report(reports: WorkerReport[]): Promise<void> {
    for (const { workerId, state, reason } of reports) {
      await this.database.manager.update(
        workerEntity,
        { id: workerId },
        { observedState: state, observedReason: reason },
      );
    }
  }

  lastPollTime(): Promise<Date | undefined> {
    return lastPollTime(this.database.manager);
  }

  beginEpoch(organizationId: string, { workerId, currentEpoch }: BeginEpochRequest): Promise<Worker> {
    return this.database.transaction(async (transaction) => {
      const worker = await workerCatalog.lock(transaction.manager, organizationId, workerId);
      if (worker.epoch !== currentEpoch) {
        throw refused(
          'worker.stale_epoch',
          `${worker.name} is in epoch ${worker.epoch} by now. List the workers again.`,
        );
      }
      if (worker.desiredState !== 'DESIRED_STATE_RUNNING') {
        throw refused('worker.stopped', `${worker.name} is stopped, and gets no credential until it is started.`);
      }
      return describeWorker(await raiseEpoch(transaction, worker, { epochClaimed: true }));
    });
  }
}

function supervisedWorkerOf(worker: WorkerRow): SupervisedWorker {
  const { organizationId, name, desiredState, epoch, heardFrom, epochClaimed, observedState, observedReason } = worker;
  const lastSign = (heardFrom && worker.heartbeatTime) || worker.epochTime;
  return {
    organizationId,
    workerId: worker.id,
    name,
    desiredState,
    epoch,
    silentMs: Math.max(0, Date.now() - lastSign.getTime()),
    heardFrom,
    epochClaimed,
    observedState,
    observedReason,
  };
}
