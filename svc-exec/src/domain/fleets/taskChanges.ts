import type { Session } from '@nythronix/kit/service/store/session';
import type { ListTaskChangesResponse } from '@nythronix/proto/exec';
import { findFleetRun } from '../../store/fleetRuns.ts';
import { findTaskChanges, findTaskRollouts } from '../../store/taskChanges.ts';
import { shortened, TRACE_OUTPUT_BYTES, withStoredOutput } from '../executions/records.ts';
import { describeRun } from './describeRun.ts';

/** The answer must fit a message. Older changes have had time to reach the channel. */
const MAX_EXECUTIONS = 10;
const MAX_ROLLOUTS = 3;

/** Oldest first, and each as its channel is sent it. */
export async function listTaskChanges(
  session: Session,
  organizationId: string,
  taskId: string,
): Promise<ListTaskChangesResponse> {
  const changes: ListTaskChangesResponse = { executions: [], fleetRuns: [] };
  for (const execution of await findTaskChanges(session, organizationId, taskId, MAX_EXECUTIONS)) {
    changes.executions.unshift(shortened(await withStoredOutput(session, execution), TRACE_OUTPUT_BYTES));
  }
  for (const key of await findTaskRollouts(session, organizationId, taskId, MAX_ROLLOUTS)) {
    const run = await findFleetRun(session, key);
    if (run) changes.fleetRuns.unshift(await describeRun(session, run, undefined, { showsOutput: !run.isOpen }));
  }
  return changes;
}
