// Searches among the few executions that may still be running. None of them grows with the history or the fleet.
import type { Session } from '@nythronix/kit/service/store/session';
import { type ExecutionKey, selectExecutions, type StoredExecution } from './executions.ts';

const FROM_OPEN = 'exec_executions execution FORCE INDEX (by_state)';
const KEY = 'execution.id, execution.organization_id AS organizationId';
/** One that was given up may run on until its time limit. */
export const MAY_BE_RUNNING = `(state = 'EXECUTION_STATE_RUNNING' OR (state = 'EXECUTION_STATE_UNKNOWN' AND due_time > NOW(3)))`;

interface OpenExecution {
  id: string;
  machineId: string;
  linkNumber: number;
  cancelRequested: number;
}

/** Those on the machines whose links a replica holds. */
export function findOnReplica({ manager }: Session, replicaId: string): Promise<OpenExecution[]> {
  return manager.query(
    `SELECT execution.id, machine_id AS machineId, link_number AS linkNumber, cancel_requested AS cancelRequested
     FROM ${FROM_OPEN} STRAIGHT_JOIN exec_machines machine ON machine.id = machine_id
     WHERE ${MAY_BE_RUNNING} AND replica_id = ? ORDER BY execution.id`,
    [replicaId],
  );
}

/** With an empty id, those that belong to no task. */
export function findOpenOfTask(session: Session, organizationId: string, taskId: string): Promise<StoredExecution[]> {
  return selectExecutions(
    session,
    `FORCE INDEX (by_state)
     WHERE (state = 'EXECUTION_STATE_PENDING' OR ${MAY_BE_RUNNING}) AND organization_id = ? AND task_id = ?`,
    [organizationId, taskId],
  );
}

/** The changes on these machines that wait for their start, or may be running. */
export async function findOpenChanges(session: Session, machineIds: string[]): Promise<StoredExecution[]> {
  if (machineIds.length === 0) return [];
  const open = await selectExecutions(
    session,
    `FORCE INDEX (by_state)
     WHERE (state = 'EXECUTION_STATE_PENDING' OR ${MAY_BE_RUNNING}) AND approval_id != '' AND machine_id IN (?)`,
    [machineIds],
  );
  // With any other cause of an unknown outcome, no agent is still at work on it.
  return open.filter(({ record }) => record.state !== 'EXECUTION_STATE_UNKNOWN' || record.cause === 'machine.offline');
}

export function findRunningOnMachine({ manager }: Session, machineId: string): Promise<ExecutionKey[]> {
  return manager.query(`SELECT ${KEY} FROM ${FROM_OPEN} WHERE state = 'EXECUTION_STATE_RUNNING' AND machine_id = ?`, [
    machineId,
  ]);
}

/**
 * Those that are past their due time, or run on a machine that has been offline since before `since`.
 * Pending executions of a self-starting approval are left out: whatever launches them also ends them.
 */
export function findOverdue(
  { manager }: Session,
  now: Date,
  since: Date,
): Promise<(ExecutionKey & { offlineSince: Date | null })[]> {
  return manager.query(
    `SELECT ${KEY}, IF(replica_id = '', last_seen_time, NULL) AS offlineSince
     FROM ${FROM_OPEN} LEFT JOIN exec_machines machine ON machine.id = machine_id
     WHERE (state = 'EXECUTION_STATE_RUNNING' OR (state = 'EXECUTION_STATE_PENDING' AND approval_id = ''))
       AND (due_time < ? OR (replica_id = '' AND last_seen_time < ?))`,
    [now, since],
  );
}
