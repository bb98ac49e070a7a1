// Ids rise with time, so each search reads only what came after its task began.
import type { Session } from '@nythronix/kit/service/store/session';
import { selectExecutions, type StoredExecution } from './executions.ts';
import type { FleetRunKey } from './fleetRuns.ts';

const LATEST = 'ORDER BY id DESC LIMIT ?';
const OF_TASK = 'organization_id = ? AND id > ? AND task_id = ?';

export function findTaskChanges(
  session: Session,
  organizationId: string,
  taskId: string,
  limit: number,
): Promise<StoredExecution[]> {
  const clauses = `WHERE ${OF_TASK} AND approval_id != '' AND fleet_run_id = '' ${LATEST}`;
  return selectExecutions(session, clauses, [organizationId, taskId, taskId, limit]);
}

export function findTaskRollouts(
  { manager }: Session,
  organizationId: string,
  taskId: string,
  limit: number,
): Promise<FleetRunKey[]> {
  return manager.query(
    `SELECT id, organization_id AS organizationId FROM exec_fleet_runs WHERE ${OF_TASK} AND plan IS NOT NULL ${LATEST}`,
    [organizationId, taskId, taskId, limit],
  );
}
