// Who may approve a card. svc-approval enforces it; the CLI and the cabinet show it.
import { missingCategories } from '@nythronix/policy/categories';
import type { Approval } from '@nythronix/proto/approval';
import type { Role } from '@nythronix/proto/common';
import { forbidden, type NyxError, refused } from './errors.ts';
import { hasRole } from './roles.ts';

export interface Person {
  id: string;
  role?: Role;
  categories?: string[];
}

export function whyCannotApprove(person: Person, approval: Approval): NyxError | undefined {
  if (!hasRole(person, 'ROLE_OPERATOR')) return forbidden('auth.forbidden/viewer');
  const lacking = whyLacksCategories(person, approval.categories);
  if (lacking || !approval.twoPerson) return lacking;
  if (hasAsked(person.id, approval)) {
    return forbidden('approval.two_person');
  }
  const hasApproved = approval.decisions.some((decision) => decision.operator?.id === person.id);
  return hasApproved ? refused('approval.already_decided/by_you') : undefined;
}

export function whyLacksCategories(person: Person, needed: string[]): NyxError | undefined {
  const missing = missingCategories(
    { isOwner: hasRole(person, 'ROLE_OWNER'), categories: person.categories ?? [] },
    needed,
  );
  if (missing.length === 0) return undefined;
  return forbidden('approval.forbidden_category', { needed: needed.join(', '), missing: missing.join(', ') });
}

/** A key's maker counts as having asked for what the key asked for. */
export function hasAsked(personId: string, { requester, askedBy }: Approval): boolean {
  return [requester, ...askedBy].some((actor) => actor?.id === personId || actor?.operatorId === personId);
}
