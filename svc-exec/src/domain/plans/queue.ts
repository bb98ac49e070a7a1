// Plans of several steps take turns on a machine. Each notes who is ahead of it, and starts once they have ended.
import type { Session } from '@nythronix/kit/service/store/session';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { Approval } from '@nythronix/proto/approval';
import type { StoredExecution } from '../../store/executions.ts';
import { lockMachines } from '../../store/machines.ts';
import { findOpenChanges } from '../../store/openExecutions.ts';

/** An apply counts as a step. A single command, guarded or not, never waits. */
export function queues({ plan }: Approval): boolean {
  return plan !== undefined && (plan.steps.length > 1 || plan.apply !== '');
}

/** The executions must be stored in this transaction: its locks keep two plans from each seeing an empty queue. */
export async function joinQueues(transaction: Transaction, batch: StoredExecution[]): Promise<StoredExecution[]> {
  const machineIds = batch.map(({ record }) => record.machineId);
  await lockMachines(transaction, machineIds);
  const ahead = (await findOpenChanges(transaction, machineIds)).filter(({ record }) => record.queues);
  return batch.map((execution) => {
    const { record } = execution;
    const queuedBehindIds = ahead.filter((other) => other.record.machineId === record.machineId).map(({ id }) => id);
    return { ...execution, record: { ...record, queues: true, queuedBehindIds } };
  });
}

/** Those of the pending executions that still have another plan ahead of them. */
export async function findQueued(session: Session, pending: { id: string; machineId: string }[]): Promise<Set<string>> {
  const open = await findOpenChanges(
    session,
    pending.map(({ machineId }) => machineId),
  );
  const openIds = new Set(open.map(({ id }) => id));
  const queued = open.filter(({ record }) => record.queuedBehindIds.some((id) => openIds.has(id)));
  return new Set(queued.map(({ id }) => id));
}
