import type { Approval } from '@nythronix/proto/approval';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api } from '../api/api.ts';
import { queryClient } from '../api/queryClient.ts';

export function isWaiting(approval: Approval | undefined): boolean {
  return approval?.state === 'APPROVAL_STATE_PENDING';
}

/** Answers and live events can cross, so the higher revision wins. */
function latestOf(seen: Approval): Approval {
  const known = queryClient.getQueryData<Approval>(['approval', seen.id]);
  return known && known.revision > seen.revision ? known : seen;
}

export function rememberApproval(seen: Approval): void {
  queryClient.setQueryData(['approval', seen.id], latestOf(seen));
}

export function useApproval(approvalId: string, enabled = true): UseQueryResult<Approval | undefined> {
  return useQuery({
    queryKey: ['approval', approvalId],
    queryFn: async () => {
      const { approval } = await api.approvals.getApproval({ approvalId });
      return approval && latestOf(approval);
    },
    enabled,
    // A card in a channel comes whole with that channel's messages.
    meta: { follows: queryClient.getQueryData<Approval>(['approval', approvalId])?.channelId ? [] : ['approvals'] },
  });
}

/** A card in old history may have been decided further down, so one that looks undecided is checked. */
export function useLatestApproval(seen: Approval): Approval {
  useApproval(seen.id, isWaiting(seen));
  return latestOf(seen);
}
