import type { Database } from '@nythronix/kit/service/store/database';
import { forbidden, isTransient, NyxError, refused } from '@nythronix/kit/common/errors';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import { Counter } from '@nythronix/kit/client/metrics';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import { Approval, type ApprovalInternalServiceDefinition, type ClassifyResponse } from '@nythronix/proto/approval';
import { type Execution, Start } from '@nythronix/proto/exec';
import { lockExecution, type StoredExecution, updateExecution } from '../../store/executions.ts';
import type { StoredMachine } from '../../store/machines.ts';
import type { Asker, Askers } from '../askers.ts';
import type { Deliveries } from '../links/deliveries.ts';
import { throwIf, whyNoChanges, whyOutOfReach } from '../machines/readiness.ts';
import { type Patience, resultDueTime, startDueTime } from '../patience.ts';
import { auditDispatch, auditRefusal } from './auditExecution.ts';
import type { Endings } from './endings.ts';
import { awaitsDispatch, trace } from './records.ts';

const DEFAULT_READ_SECS = 60;
const DEFAULT_SKILL_SECS = 600;

const refusalCount = new Counter({
  name: 'nyx_exec_refusals_total',
  help: 'Commands that the policy or the token rule stopped, by error code.',
  labelNames: ['code'],
});

declare const READ: unique symbol;
/** The proof that svc-approval called a command a read. Only the gate makes one. */
export type ReadPermit = Pick<Start, 'command' | 'tuning'> & { [READ]: true };

type Subject = Pick<Execution, 'command'> & Partial<Execution & { selector: string }>;

export interface Passage {
  execution: StoredExecution;
  /** This very call dispatched it. */
  isFresh: boolean;
}

interface Dependencies {
  database: Database;
  approvals: MeshClient<typeof ApprovalInternalServiceDefinition>;
  askers: Askers;
  deliveries: Deliveries;
  endings: Endings;
  patience: Patience;
}

/** A refusal that will be the same next time, unlike a failure to get an answer. */
export function isFinal(error: unknown): error is NyxError {
  return error instanceof NyxError && !isTransient(error) && error.code !== 'internal';
}

/** The only place where a Start is made: for a read, or for a redeemed token, and always with its audit event. */
export class Gate {
  private readonly dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.dependencies = dependencies;
  }

  classify(organizationId: string, command: string): Promise<ClassifyResponse> {
    return this.dependencies.approvals.classify({ command }, { organizationId });
  }

  /** Audits and throws the refusal, unless the verdict is a read. */
  async permitRead(asker: Asker, subject: Subject, { classification, tuning }: ClassifyResponse): Promise<ReadPermit> {
    if (classification?.verdict === 'VERDICT_AUTO') return { command: subject.command, tuning } as ReadPermit;
    const { verdict, reason = '', categories = [] } = classification ?? {};
    const refusal =
      verdict === 'VERDICT_DENIED'
        ? forbidden('policy.denied', reason)
        : refused('approval.required', `This needs approval (${categories.join(', ')}). ${reason}`);
    return this.turnAway(asker, subject, refusal);
  }

  /** Audits and throws the refusal of a command that is not stored. */
  async turnAway(asker: Asker, subject: Subject, refusal: NyxError): Promise<never> {
    refusalCount.inc({ code: refusal.code });
    const { organizationId, requester, channelId, taskId } = asker;
    await this.dependencies.database.transaction(async (transaction) =>
      auditRefusal(transaction, organizationId, { ...subject, requester, channelId, taskId }, refusal, {
        selector: subject.selector,
      }),
    );
    throw refusal;
  }

  /** The read as it is to be stored. It is audited by `announce`, in the same transaction. */
  openRead(pending: StoredExecution, machine: StoredMachine, { command, tuning }: ReadPermit): StoredExecution {
    const timeoutSecs = pending.record.timeoutSecs || DEFAULT_READ_SECS;
    return this.opened(pending, { timeoutSecs }, machine, { command, tuning });
  }

  /** A tool that the worker's host lists as a read. The worker makes the call, so no Start is needed. */
  openSkillRead(pending: StoredExecution): StoredExecution {
    return this.opened(pending, { timeoutSecs: DEFAULT_SKILL_SECS });
  }

  announce(transaction: Transaction, execution: StoredExecution, machine?: StoredMachine, approval?: Approval): void {
    const { organizationId, record } = execution;
    auditDispatch(transaction, organizationId, record, { approval, runAs: machine?.facts.runAs });
    trace(transaction, organizationId, record);
  }

  /**
   * Takes a stored pending execution through the token rule, and dispatches it or refuses it. If an answer is lost
   * it stays pending, and this can be done again. Nothing is returned for one that a halted rollout has dropped.
   */
  async redeem(
    pending: StoredExecution,
    asker: Asker,
    machine: StoredMachine | undefined,
    getToken: () => Promise<string> | string,
  ): Promise<Passage | undefined> {
    const { database, deliveries } = this.dependencies;
    let approval: Approval;
    try {
      approval = await this.spend(pending, asker, machine, await getToken());
    } catch (error) {
      if (!isFinal(error)) throw error;
      return this.refuse(pending, error);
    }

    const passage = await database.transaction(async (transaction) => {
      const current = await lockExecution(transaction.manager, pending);
      if (!current || !awaitsDispatch(current)) return current ? { execution: current, isFresh: false } : undefined;
      const execution = this.openChange(current, approval, machine);
      const { record, start, instanceId, dueTime } = execution;
      await updateExecution(transaction.manager, current, { record, start, instanceId, dueTime });
      this.announce(transaction, execution, machine, approval);
      return { execution, isFresh: true };
    });
    if (passage?.isFresh && machine) deliveries.send([passage.execution]);
    return passage;
  }

  async refuse(pending: StoredExecution, refusal: NyxError): Promise<Passage | undefined> {
    refusalCount.inc({ code: refusal.code });
    const execution = await this.dependencies.endings.end(pending, (current) =>
      awaitsDispatch(current) ? { refusal } : undefined,
    );
    return execution ? { execution, isFresh: false } : undefined;
  }

  private async spend(
    pending: StoredExecution,
    asker: Asker,
    machine: StoredMachine | undefined,
    token: string,
  ): Promise<Approval> {
    const { approvals, askers } = this.dependencies;
    const { id: executionId, organizationId, record } = pending;
    const { requester, machineId, command, skillCall, timeoutSecs, taskId } = record;
    const request = { token, executionId, requester, machineId, command, skillCall, timeoutSecs, taskId };
    const { approval = Approval.create() } = await approvals.redeemToken(request, { organizationId });
    // Last, so that a Stop either is seen here or finds the stored execution.
    const { reach } = await askers.confirm(asker);
    if (machine) throwIf(whyOutOfReach(machine, machine.name, reach) ?? whyNoChanges(machine, approval.guard));
    return approval;
  }

  private openChange(
    pending: StoredExecution,
    approval: Approval,
    machine: StoredMachine | undefined,
  ): StoredExecution {
    const { command, guard, reason, channelId, requester } = approval;
    const secret = machine !== undefined && approval.categories.includes('secret');
    const timeoutSecs = pending.record.timeoutSecs || approval.timeoutSecs;
    const skipRedaction = secret && requester?.kind === 'ACTOR_KIND_OPERATOR';
    const fields = { approvalId: approval.id, reason, channelId, timeoutSecs, outputWithheld: secret };
    return this.opened(pending, fields, machine, { command, guard, approved: true, secret, skipRedaction });
  }

  private opened(
    pending: StoredExecution,
    fields: Partial<Execution>,
    machine?: StoredMachine,
    order?: Partial<Start>,
  ): StoredExecution {
    const { deliveries, patience } = this.dependencies;
    const record: Execution = {
      ...pending.record,
      ...fields,
      state: 'EXECUTION_STATE_RUNNING',
      revision: pending.record.revision + 1,
      errorCode: '',
      errorMessage: '',
    };
    const isWatched = pending.audience === 'stream' || (record.channelId !== '' && record.fleetRunId === '');
    const { timeoutSecs, outputWithheld } = record;
    const start = Start.create({
      ...order,
      executionId: pending.id,
      timeoutSecs,
      liveOutput: isWatched && !outputWithheld,
    });
    if (!machine) return { ...pending, record, dueTime: resultDueTime(start, patience) };
    const instanceId = deliveries.localInstanceId(machine);
    return {
      ...pending,
      record,
      start,
      instanceId,
      dueTime: instanceId ? resultDueTime(start, patience) : startDueTime(patience),
    };
  }
}
