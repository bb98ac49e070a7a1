import { haltText, verdictText } from '@nythronix/kit/common/verdictText';
import type { Database } from '@nythronix/kit/service/store/database';
import { digestOf } from '@nythronix/kit/client/ids';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { Approval } from '@nythronix/proto/approval';
import { Halt } from '@nythronix/proto/exec';
import { findExecution, findExecutions, insertExecutions } from '../../store/executions.ts';
import {
  deletePendingParts,
  findFleetRun,
  findParts,
  findSuccessesSince,
  findRunByRequest,
  type FleetRunKey,
  insertFleetRun,
  type StoredFleetRun,
} from '../../store/fleetRuns.ts';
import type { SelfStarts } from '../dispatch/selfStarts.ts';
import { nextStep } from './nextStep.ts';
import { auditRun, newRun, reviseRun } from './reviseRun.ts';

/** Tokens of one approval are spent under one lock, so more at once would only queue. */
const LAUNCHES_AT_ONCE = 4;

export function rolloutKeyOf(organizationId: string, approvalId: string): string {
  return digestOf(organizationId, 'rollout', approvalId);
}

/** The targets of a plan on which its command has succeeded since the first rollout began, in any rollout or by hand. */
export async function findDoneMachines(session: Session, first: FleetRunKey, plan: Approval): Promise<Set<string>> {
  const successes = await findSuccessesSince(
    session,
    first.id,
    plan.targets.map(({ machineId }) => machineId),
  );
  // The card of a retry can be edited, so the attempts of one rollout may differ in their command.
  const attemptIds = new Set([first.id]);
  for (const id of new Set(successes.map(({ record }) => record.fleetRunId))) {
    if (id && (await findFleetRun(session, { ...first, id }))?.record.retryOfId === first.id) attemptIds.add(id);
  }
  const done = successes.filter(({ record }) => record.command === plan.command || attemptIds.has(record.fleetRunId));
  return new Set(done.map(({ record }) => record.machineId));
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
    const { id: approvalId, command, selector, reason, requester, channelId, taskId, targets, retryOfId } = approval;
    const requestKey = rolloutKeyOf(organizationId, approvalId);
    const plan = { ...approval, classification: undefined, fileEdit: undefined, decisions: [] };
    return this.database.transaction(async (transaction) => {
      const earlier = await findRunByRequest(transaction, requestKey);
      if (earlier) return earlier;
      const fields = {
        command,
        selector,
        reason,
        requester,
        channelId,
        taskId,
        approvalId,
        retryOfId,
        total: targets.length,
        createTime: transaction.clock.now(),
      };
      const run = newRun(organizationId, fields, { requestKey, requestHash: requestKey, plan, runMessage: null });
      await insertFleetRun(transaction, run);
      auditRun(transaction, run, 'agent.rollout_started', { batch_size: approval.rollout?.batchSize });
      return run;
    });
  }

  /** Takes a locked rollout's next step, and returns the ids of the executions that wait to be launched. */
  async advance(transaction: Transaction, run: StoredFleetRun, plan: Approval): Promise<string[]> {
    const { id, organizationId } = run;
    const parts = await findParts(transaction, id);
    const first = { organizationId, id: plan.retryOfId };
    const doneIds = plan.retryOfId ? await findDoneMachines(transaction, first, plan) : new Set<string>();
    const step = nextStep(run.record, plan, parts, doneIds);

    if (step === 'wait' || step === 'finish') {
      const pendingIds = parts.filter(({ state }) => state === 'EXECUTION_STATE_PENDING').map((part) => part.id);
      await reviseRun(transaction, run, parts, step === 'finish' ? { state: 'FLEET_RUN_STATE_FINISHED' } : {});
      return pendingIds;
    }
    if ('failed' in step) {
      const { record } = (await findExecution(transaction, { organizationId, id: step.failed.id }))!;
      const { machineName, verdict, cause, outcome } = record;
      const halt = { code: 'rollout.machine_failed', machineName, verdict, cause, exitCode: outcome?.exitCode };
      await this.halt(transaction, run, halt, verdictText(record));
      return [];
    }
    if ('skip' in step) {
      await deletePendingParts(
        transaction,
        parts.filter(({ machineId }) => doneIds.has(machineId)),
      );
      const kept = await findParts(transaction, id);
      // Another replica may have started one of them meanwhile.
      const skipped = step.skip.filter(({ machineId }) => !kept.some((part) => part.machineId === machineId));
      const skippedMachineNames = [...run.record.skippedMachineNames, ...skipped.map(({ machineName }) => machineName)];
      return this.advance(transaction, await reviseRun(transaction, run, kept, { skippedMachineNames }), plan);
    }
    const batch = step.begin.map((target) => this.selfStarts.pendingFor(organizationId, plan, target, id));
    await insertExecutions(transaction, batch);
    return batch.map((execution) => execution.id);
  }

  /** Once this commits, no further machine of the locked rollout can pass the gate. */
  async halt(
    transaction: Transaction,
    run: StoredFleetRun,
    reason: Partial<Halt>,
    detail = '',
  ): Promise<StoredFleetRun> {
    const halt = Halt.create(reason);
    const haltReason = `${haltText(halt) ?? 'It was stopped.'} ${detail}`.trim();
    await deletePendingParts(transaction, await findParts(transaction, run.id));
    const parts = await findParts(transaction, run.id);
    return reviseRun(transaction, run, parts, { state: 'FLEET_RUN_STATE_HALTED', halt, haltReason });
  }

  /** Whether any of them moved on. It breaks off at a new failure, which must halt the rollout before more start. */
  async launch(ids: string[], plan: Approval, hasNewFailure: () => boolean): Promise<boolean> {
    const waiting = await findExecutions(this.database, ids);
    let hasMoved = false;
    const launchNext = async (): Promise<void> => {
      for (let next = waiting.shift(); next; next = hasNewFailure() ? undefined : waiting.shift()) {
        if (await this.selfStarts.launch(next, plan)) hasMoved = true;
      }
    };
    await Promise.all(Array.from({ length: LAUNCHES_AT_ONCE }, launchNext));
    return hasMoved;
  }
}
