import { hasRole } from '@nythronix/kit/roles';
import { missingCategories } from '@nythronix/policy/categories';
import type { Approval } from '@nythronix/proto/approval';
import type { Operator } from '@nythronix/proto/identity';
import { words } from './words.ts';

export interface Obstacle {
  explanation: string;
  mayStillReject: boolean;
}

/** Why an operator cannot approve a card, if they cannot. The server applies the same rules when it is asked. */
export function obstacleFor(operator: Operator, approval: Approval): Obstacle | undefined {
  if (!hasRole(operator, 'ROLE_OPERATOR')) return { explanation: words.viewerCannot, mayStillReject: false };

  const holder = { isOwner: operator.role === 'ROLE_OWNER', categories: operator.categories };
  const missing = missingCategories(holder, approval.categories);
  if (missing.length > 0) return { explanation: words.lacksCategories(missing.join(', ')), mayStillReject: false };

  const askers = [approval.requester, ...approval.askedBy];
  if (approval.twoPerson && askers.some((asker) => [asker?.id, asker?.operatorId].includes(operator.id))) {
    return { explanation: words.askedYourself, mayStillReject: true };
  }
  if (approval.decisions.some((decision) => decision.operator?.id === operator.id)) {
    return { explanation: words.alreadyApproved, mayStillReject: true };
  }
  return undefined;
}
