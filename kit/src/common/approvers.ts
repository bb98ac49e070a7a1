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
  if (!hasRole(person, 'ROLE_OPERATOR')) return forbidden('auth.forbidden', 'A viewer never decides.');
  const lacking = whyLacksCategories(person, approval.categories);
  if (lacking || !approval.twoPerson) return lacking;
  if (hasAsked(person.id, approval)) {
    return forbidden(
      'approval.two_person',
      'This takes two people who did not ask for it, and you did. Ask two others.',
    );
  }
  const hasApproved = approval.decisions.some((decision) => decision.operator?.id === person.id);
  return hasApproved
    ? refused('approval.already_decided', 'You have approved this card. It waits for a second person.')
    : undefined;
}

export function whyLacksCategories(person: Person, needed: string[]): NyxError | undefined {
  const missing = missingCategories(
    { isOwner: hasRole(person, 'ROLE_OWNER'), categories: person.categories ?? [] },
    needed,
  );
  if (missing.length === 0) return undefined;
  return forbidden(
    'approval.forbidden_category',
    `This takes the approval categories ${needed.join(', ')}, and you lack ${missing.join(', ')}. Ask someone who holds them all.`,
  );
}

/** A key's maker counts as having asked for what the key asked for. */
export function hasAsked(personId: string, { requester, askedBy }: Approval): boolean {
  return [requester, ...askedBy].some((actor) => actor?.id === personId || actor?.operatorId === personId);
}
