import { isDeepStrictEqual } from 'node:util';
import type { Database } from '@nythronix/kit/service/store/database';
import { forbidden } from '@nythronix/kit/common/errors';
import type { Page, PageRequest } from '@nythronix/kit/service/paging';
import type { Principal } from '@nythronix/kit/service/principal';
import { hasRole } from '@nythronix/kit/common/roles';
import type { CreateWorkerRequest, SetDesiredStateRequest, UpdateWorkerRequest, Worker } from '@nythronix/proto/chat';
import { workerRows } from '../../store/workers.ts';
import { topics } from '../topics.ts';
import { auditedSettings, checkSettings, createWorker } from './createWorker.ts';
import { describeWorker, settingsOf, workerCatalog } from './workerCatalog.ts';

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

  async list(organizationId: string, request: PageRequest): Promise<Page<Worker>> {
    const page = await workerRows.page(this.database, organizationId, request);
    return { ...page, items: page.items.map(describeWorker) };
  }

  async get(organizationId: string, reference: string): Promise<Worker> {
    return describeWorker(await workerCatalog.get(this.database, organizationId, reference));
  }

  update(caller: Principal, request: UpdateWorkerRequest): Promise<Worker> {
    const { organizationId } = caller;
    return this.database.transaction(async (transaction) => {
      const old = await workerCatalog.lock(transaction, organizationId, request.worker);
      const settings = await checkSettings(transaction, organizationId, request.settings);
      if (isDeepStrictEqual(settings, settingsOf(old))) return describeWorker(old);
      const changesLimits =
        settings.machineSelector !== old.machineSelector || settings.dailyTokenCap !== old.dailyTokenCap;
      if (changesLimits && !hasRole(caller, 'ROLE_ADMIN')) {
        throw forbidden('auth.forbidden', "Only an admin changes a worker's machines or its daily cap. Ask one.");
      }
      await workerRows.update(transaction, old.id, settings);
      const worker = { ...old, ...settings };
      const details = auditedSettings(worker);
      transaction.audit(organizationId, caller, { action: 'chat.worker.updated', subjectId: worker.id, details });
      transaction.wake(topics.worker(worker.id));
      return describeWorker(worker);
    });
  }

  setDesiredState(caller: Principal, { worker: reference, desiredState }: SetDesiredStateRequest): Promise<Worker> {
    return this.database.transaction(async (transaction) => {
      const worker = await workerCatalog.lock(transaction, caller.organizationId, reference);
      if (worker.desiredState !== desiredState) {
        await workerRows.update(transaction, worker.id, { desiredState });
        transaction.audit(caller.organizationId, caller, {
          action: desiredState === 'DESIRED_STATE_RUNNING' ? 'chat.worker.started' : 'chat.worker.stopped',
          subjectId: worker.id,
          details: { worker: worker.name },
        });
        transaction.wake(topics.worker(worker.id));
      }
      return describeWorker({ ...worker, desiredState });
    });
  }
}
