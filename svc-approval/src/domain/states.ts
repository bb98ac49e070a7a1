import { type NyxError, refused } from '@nythronix/kit/common/errors';
import { type Phrase, phrase } from '@nythronix/kit/common/phrase';
import type { ApprovalState } from '@nythronix/proto/approval';
import type { StoredApproval } from '../store/approvals.ts';

export function stateName(state: ApprovalState): string {
  return state.replace('APPROVAL_STATE_', '').toLowerCase();
}

/** A card lapses at its time, whether or not the sweep has marked it yet. */
export function whyNotPending({ state, liveUntil }: StoredApproval, now: Date): NyxError | undefined {
  const isPending = state === 'APPROVAL_STATE_PENDING';
  if (state === 'APPROVAL_STATE_EXPIRED' || (isPending && liveUntil <= now)) {
    return refused('approval.expired/undecided');
  }
  return isPending ? undefined : refused('approval.already_decided', { state: statePhrase(state) });
}

export function statePhrase(state: ApprovalState): Phrase {
  type Name = 'pending' | 'approved' | 'rejected' | 'expired' | 'withdrawn' | 'superseded';
  return phrase(`card.${stateName(state) as Name}`);
}
