import type { Database } from '@nythronix/kit/service/store/database';
import type { Page } from '@nythronix/kit/service/paging';
import type { Principal } from '@nythronix/kit/service/principal';
import type {
  CreateWorkerRequest,
  DesiredState,
  ListWorkersRequest,
  SetDesiredStateRequest,
  Worker,
} from '@nythronix/proto/chat';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import { type WorkerRow, workerRows } from '../../store/workers.ts';
import { topics } from '../topics.ts';
import { createWorker } from './createWorker.ts';
import { showInChannels } from './presence.ts';
import { describeWorker, requireNotArchived, workerCatalog } from './workerCatalog.ts';

/** Workers, as operators manage them. */
export class Workers {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  create(caller: Principal, request: CreateWorkerRequest): Promise<Worker> {
    return this.database.transaction(async (transaction) => {
      const earlier = await workerCatalog.madeBy(transaction, caller, request);
      return describeWorker(earlier ?? (await createWorker(transaction, caller, request, 'DESIRED_STATE_STOPPED')));
    });
  }

  async list(organizationId: string, request: ListWorkersRequest): Promise<Page<Worker>> {
    const page = await workerRows.page(
      this.database,
      organizationId,
      request,
      request.includeArchived ? {} : { archived: false },
    );
    return { ...page, items: page.items.map(describeWorker) };
  }

  async get(organizationId: string, reference: string): Promise<Worker> {
    return describeWorker(await workerCatalog.get(this.database, organizationId, reference));
  }

  setDesiredState(caller: Principal, { worker: reference, desiredState }: SetDesiredStateRequest): Promise<Worker> {
    return this.database.transaction(async (transaction) => {
      const worker = await workerCatalog.lock(transaction, caller.organizationId, reference);
      await changeDesiredState(transaction, caller, worker, desiredState);
      return describeWorker({ ...worker, desiredState });
    });
  }
}

export async function changeDesiredState(
  transaction: Transaction,
  caller: Principal,
  worker: WorkerRow,
  desiredState: DesiredState,
): Promise<void> {
  if (worker.desiredState === desiredState) return;
  requireNotArchived(worker);
  await workerRows.update(transaction, worker.id, { desiredState });
  transaction.audit(caller.organizationId, caller, {
    action: desiredState === 'DESIRED_STATE_RUNNING' ? 'chat.worker.started' : 'chat.worker.stopped',
    subjectId: worker.id,
    details: { worker: worker.name },
  });
  transaction.wake(topics.worker(worker.id));
  await showInChannels(transaction, worker);
}
