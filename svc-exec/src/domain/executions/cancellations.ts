import { hasCode, refused } from '@nythronix/kit/common/errors';
import type { Logger } from '@nythronix/kit/client/log';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { EntityManager } from 'typeorm';
import { type ExecutionKey, type StoredExecution, updateExecution } from '../../store/executions.ts';
import type { StoredMachine } from '../../store/machines.ts';
import { findOpenOfTask, findRunningOnMachine } from '../../store/openExecutions.ts';
import type { Asker, Askers } from '../askers.ts';
import type { Deliveries } from '../links/deliveries.ts';
import { machineRevoked } from '../machines/readiness.ts';
import { auditExecution } from './auditExecution.ts';
import type { End, Endings } from './endings.ts';
import { executionNotFound } from './history.ts';

interface Dependencies {
  manager: EntityManager;
  askers: Askers;
  endings: Endings;
  deliveries: Deliveries;
  log: Logger;
}

/** Ends executions before their time. A cancel is stored, so it reaches an agent that is away when it returns. */
export class Cancellations {
  private readonly dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.dependencies = dependencies;
  }

  /** A key cancels only its own. */
  async cancel(caller: Principal, id: string): Promise<void> {
    const { organizationId } = caller;
    const stored = await this.cancelOne({ organizationId, id }, (execution, transaction) => {
      if (caller.kind !== 'ACTOR_KIND_OPERATOR' && execution.record.requester?.id !== caller.id)
        throw executionNotFound();
      if (isCancellable(execution))
        auditExecution(transaction, organizationId, execution.record, 'agent.cmd_cancelled', {}, caller);
    });
    if (!stored) throw executionNotFound();
  }

  async cancelTask(organizationId: string, taskId: string): Promise<void> {
    if (!taskId) return;
    const open = await findOpenOfTask(this.dependencies.manager, organizationId, taskId);
    await Promise.all(open.map((key) => this.cancelOne(key)));
  }

  /** A read is stored after its task is confirmed, so a Stop in between finds nothing. This looks once more. */
  watchForStop(asker: Asker): void {
    const { askers, log } = this.dependencies;
    askers
      .confirm({ ...asker, epoch: 0 })
      .catch(async (error: unknown) => {
        if (hasCode(error, 'task.not_live')) await this.cancelTask(asker.organizationId, asker.taskId);
      })
      .catch((err: unknown) => log.warn({ err }, "a stopped task's read will run to its time limit"));
  }

  /** A revoked machine can never report. */
  async abandon({ id, name }: StoredMachine): Promise<void> {
    const { manager, endings } = this.dependencies;
    for (const key of await findRunningOnMachine(manager, id)) {
      await endings.end(key, ({ record, instanceId }) => {
        if (record.state !== 'EXECUTION_STATE_RUNNING') return undefined;
        return instanceId ? { lost: `${name} was revoked while the command ran.` } : { refusal: machineRevoked(name) };
      });
    }
  }

  private async cancelOne(
    key: ExecutionKey,
    before?: (execution: StoredExecution, transaction: Transaction) => void,
  ): Promise<StoredExecution | null> {
    const stored = await this.dependencies.endings.end(key, async (execution, transaction) => {
      before?.(execution, transaction);
      if (!isCancellable(execution)) return undefined;
      await updateExecution(transaction.manager, execution, { cancelRequested: true });
      return endWithoutAgent(execution);
    });
    if (stored?.instanceId) this.dependencies.deliveries.hint([stored.record.machineId]);
    return stored;
  }
}

function isCancellable({ cancelRequested, record: { state } }: StoredExecution): boolean {
  return !cancelRequested && state !== 'EXECUTION_STATE_FINISHED' && state !== 'EXECUTION_STATE_REFUSED';
}

function endWithoutAgent({ instanceId, record }: StoredExecution): End | undefined {
  if (instanceId || record.state === 'EXECUTION_STATE_UNKNOWN') return undefined;
  return record.skillCall && record.state === 'EXECUTION_STATE_RUNNING'
    ? { lost: 'It was cancelled before its server answered.' }
    : { refusal: refused('exec.cancelled', 'It was cancelled before it started.') };
}
