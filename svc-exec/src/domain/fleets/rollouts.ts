import type { Database } from '@nythronix/kit/service/store/database';
import { digestOf } from '@nythronix/kit/client/ids';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { Approval } from '@nythronix/proto/approval';
import { findExecution, findExecutions, insertExecutions } from '../../store/executions.ts';
import {
  deletePendingParts,
  findParts,
  findRunByRequest,
  insertFleetRun,
  type StoredFleetRun,
} from '../../store/fleetRuns.ts';
import type { SelfStarts } from '../selfStarts.ts';
import { failureText, nextStep } from './nextStep.ts';
import { auditRun, newRun, reviseRun } from './reviseRun.ts';

/** Tokens of one approval are spent under one lock, so more at once would only queue. */
const LAUNCHES_AT_ONCE = 4;

export function rolloutKeyOf(organizationId: string, approvalId: string): string {
  return digestOf(organizationId, 'rollout', approvalId);
}

/** The steps of an approved change to a fleet. Each is worked out from MySQL, so any replica can take the next. */
export class Rollouts {
  private readonly database: Database;
  private readonly selfStarts: SelfStarts;

  constructor(database: Database, selfStarts: SelfStarts) {
    this.database = database;
    this.selfStarts = selfStarts;
  }

  create(organizationId: string, approval: Approval): Promise<StoredFleetRun> {
    const { id: approvalId, command, selector, reason, requester, channelId, taskId, targets } = approval;
    const requestKey = rolloutKeyOf(organizationId, approvalId);
    const plan = { ...approval, classification: undefined, fileEdit: undefined, decisions: [] };
    return this.database.transaction(async (transaction) => {
      const earlier = await findRunByRequest(transaction.manager, requestKey);
      if (earlier) return earlier;
      const fields = { command, selector, reason, requester, channelId, taskId, approvalId, total: targets.length };
      const run = newRun(organizationId, fields, { requestKey, requestHash: requestKey, plan, runMessage: null });
      await insertFleetRun(transaction.manager, run);
      auditRun(transaction, run, 'agent.rollout_started', { batch_size: approval.rollout?.batchSize });
      return run;
    });
  }

  /** Takes a locked rollout's next step, and returns the ids of the executions that wait to be launched. */
  async advance(transaction: Transaction, run: StoredFleetRun, plan: Approval): Promise<string[]> {
    const { manager } = transaction;
    const { id, organizationId } = run;
    const parts = await findParts(manager, id);
    const step = run.record.state === 'FLEET_RUN_STATE_RUNNING' ? nextStep(plan, parts) : 'wait';

    if (step === 'wait' || step === 'finish') {
      const pendingIds = parts.filter(({ state }) => state === 'EXECUTION_STATE_PENDING').map((part) => part.id);
      await reviseRun(transaction, run, parts, step === 'finish' ? { state: 'FLEET_RUN_STATE_FINISHED' } : {});
      return pendingIds;
    }
    if ('failed' in step) {
      const failed = await findExecution(manager, { organizationId, id: step.failed.id });
      await this.halt(transaction, run, failed ? failureText(failed.record) : '');
      return [];
    }
    const batch = step.begin.map((target) => this.selfStarts.pendingFor(organizationId, plan, target, id));
    await insertExecutions(manager, batch);
    return batch.map((execution) => execution.id);
  }

  /** Once this commits, no further machine of the locked rollout can pass the gate. */
  async halt(transaction: Transaction, run: StoredFleetRun, haltReason: string): Promise<StoredFleetRun> {
    await deletePendingParts(transaction.manager, run.id);
    const parts = await findParts(transaction.manager, run.id);
    return reviseRun(transaction, run, parts, { state: 'FLEET_RUN_STATE_HALTED', haltReason });
  }

  /** Whether any of them moved on. It breaks off when `isDisturbed`, so that a failure is seen before more start. */
  async launch(ids: string[], plan: Approval, isDisturbed: () => boolean): Promise<boolean> {
    const waiting = await findExecutions(this.database.manager, ids);
    let hasMoved = false;
    const launchInTurn = async (): Promise<void> => {
      for (let next = waiting.shift(); next; next = isDisturbed() ? undefined : waiting.shift()) {
        if (await this.selfStarts.launch(next, plan)) hasMoved = true;
      }
    };
    await Promise.all(Array.from({ length: LAUNCHES_AT_ONCE }, launchInTurn));
    return hasMoved;
  }
}
