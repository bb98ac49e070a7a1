import type { Approval } from '@nythronix/proto/approval';
import type { Execution, FleetRun } from '@nythronix/proto/exec';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api } from '../api/api.ts';

/** What an approval ran. */
export interface Results {
  /** The oldest first. */
  executions: Execution[];
  fleetRun?: FleetRun;
}

/** A withdrawn card may have been approved and tried first. */
export function mayHaveRun({ state }: Approval): boolean {
  return state === 'APPROVAL_STATE_APPROVED' || state === 'APPROVAL_STATE_WITHDRAWN';
}

export function useResults(approval: Approval, enabled: boolean): UseQueryResult<Results> {
  return useQuery({
    queryKey: ['outcome', approval.id],
    queryFn: () => fetchResults(approval.id),
    enabled: enabled && mayHaveRun(approval),
    meta: { follows: ['executions'] },
  });
}

async function fetchResults(approvalId: string): Promise<Results> {
  const executions = (await api.exec.listExecutions({ approvalId })).executions.reverse();
  if (!executions[0]?.fleetRunId) return { executions };
  // Only its first answer: an open stream would hold one of the browser's six connections.
  const watching = new AbortController();
  try {
    const answers = api.exec.watchRollout({ approvalId }, { signal: watching.signal })[Symbol.asyncIterator]();
    const first = await answers.next();
    return { executions, fleetRun: first.done ? undefined : first.value.fleetRun };
  } finally {
    // To leave a loop over the stream would wait for its next answer.
    watching.abort();
  }
}
