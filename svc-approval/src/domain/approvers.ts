// Who may do what with a card. The rights are those of the moment of the call.
import { forbidden, refused } from '@nythronix/kit/errors';
import type { Principal } from '@nythronix/kit/principal';
import { hasRole } from '@nythronix/kit/roles';
import { missingCategories } from '@nythronix/policy';
import type { Approval } from '@nythronix/proto/approval';
import type { StoredApproval } from '../store/approvals.ts';

export function requirePending({ state, liveUntil }: StoredApproval): void {
  const isPending = state === 'APPROVAL_STATE_PENDING';
  if (state === 'APPROVAL_STATE_EXPIRED' || (isPending && liveUntil <= new Date())) {
    throw refused('approval.expired', 'Nobody decided this card in time. Ask for approval again.');
  }
  if (!isPending) throw refused('approval.already_decided', `This card is already ${stateName(state)}.`);
}

export function stateName(state: Approval['state']): string {
  return state.replace('APPROVAL_STATE_', '').toLowerCase();
}

export function requireCategories(operator: Principal, { categories }: Approval): void {
  const holder = { isOwner: hasRole(operator, 'ROLE_OWNER'), categories: operator.categories ?? [] };
  const missing = missingCategories(holder, categories);
  if (missing.length === 0) return;
  throw forbidden(
    'approval.forbidden_category',
    `This takes the approval categories ${categories.join(', ')}, and you lack ${missing.join(', ')}. Ask someone who holds them all.`,
  );
}

/** Counts a key's maker as having asked for what the key asked for. */
export function hasAsked(personId: string, { requester, askedBy }: Approval): boolean {
  return [requester, ...askedBy].some((actor) => actor?.id === personId || actor?.operatorId === personId);
}

export function requireIndependent(operator: Principal, { plan, decisions }: StoredApproval): void {
  if (hasAsked(operator.id, plan)) {
    throw forbidden(
      'approval.two_person',
      'This takes two people who did not ask for it, and you did. Ask two others.',
    );
  }
  if (decisions.some((decision) => decision.operatorId === operator.id)) {
    throw refused('approval.already_decided', 'You have approved this card. It waits for a second person.');
  }
}
