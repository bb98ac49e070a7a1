import { newId } from '@nythronix/kit/client/ids';
import { addMs } from '@nythronix/kit/common/clock';
import { refused } from '@nythronix/kit/common/errors';
import type { Platform } from '@nythronix/kit/service/platform';
import type { Principal } from '@nythronix/kit/service/principal';
import type { CheckFailure, FinishModelCheckRequest, WatchModelChecksResponse } from '@nythronix/proto/chat';
import { findModelCheck, finishModelCheck, type ModelCheckRow, replaceModelCheck } from '../../store/modelChecks.ts';
import { topics } from '../topics.ts';
import { workerCatalog } from '../workers/workerCatalog.ts';

const TIMEOUT_MS = 120_000;
/** The worker gives up this much sooner, so that its own account of the cause arrives in time. */
const REPORT_MS = 5000;
/** Every worker watches all the time, and polls only in case a wake-up was lost. */
const IDLE_POLL_MS = 15_000;

/** Passes a check of the model to the worker, which alone has the key, and its result back. */
export class ModelChecks {
  private readonly platform: Platform;

  constructor(platform: Platform) {
    this.platform = platform;
  }

  async check(organizationId: string, reference: string, signal: AbortSignal): Promise<CheckFailure | undefined> {
    const { database, wakeups } = this.platform;
    const { id: workerId, name } = await this.begin(organizationId, reference);
    for await (const _ of wakeups.watch([topics.modelCheck(workerId)], signal)) {
      const check = await findModelCheck(database, workerId);
      if (check?.finished) return check.failure ?? undefined;
      if (!this.isOpen(check)) break;
    }
    signal.throwIfAborted();
    return {
      code: 'model.timeout',
      message: `${name} did not report in ${TIMEOUT_MS / 1000} s. Restart it, and check again.`,
    };
  }

  /** A worker that connects again is sent the open check again. */
  async *watch(worker: Principal, signal: AbortSignal): AsyncGenerator<WatchModelChecksResponse> {
    const { database, wakeups, clock } = this.platform;
    let sentId: string | undefined;
    for await (const _ of wakeups.watch([topics.modelCheck(worker.id)], signal, IDLE_POLL_MS)) {
      const check = await findModelCheck(database, worker.id);
      if (!check || !this.isOpen(check) || check.id === sentId) continue;
      sentId = check.id;
      const leftMs = check.deadline.getTime() - clock.now().getTime() - REPORT_MS;
      yield { checkId: check.id, timeoutSecs: Math.max(1, Math.floor(leftMs / 1000)) };
    }
  }

  async finish(worker: Principal, { checkId, failure }: FinishModelCheckRequest): Promise<void> {
    await finishModelCheck(this.platform.database, { workerId: worker.id, id: checkId, failure: failure ?? null });
    this.platform.wakeups.publish(topics.modelCheck(worker.id));
  }

  private begin(organizationId: string, reference: string): Promise<{ id: string; name: string }> {
    return this.platform.database.transaction(async (transaction) => {
      const worker = await workerCatalog.lock(transaction, organizationId, reference);
      const { id: workerId, name } = worker;
      if (!worker.online) throw refused('worker.offline', { worker: name });
      if (!worker.model) throw refused('worker.no_model', { worker: name });
      if (this.isOpen(await findModelCheck(transaction, workerId))) return worker;
      const deadline = addMs(transaction.clock.now(), TIMEOUT_MS);
      await replaceModelCheck(transaction, { workerId, id: newId(), deadline, finished: false, failure: null });
      transaction.wake(topics.modelCheck(workerId));
      return worker;
    });
  }

  private isOpen(check: ModelCheckRow | null): boolean {
    return check !== null && !check.finished && check.deadline > this.platform.clock.now();
  }
}
