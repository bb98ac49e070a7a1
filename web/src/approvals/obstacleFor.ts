import { whyCannotApprove } from '@nythronix/kit/common/approvers';
import { missingCategories } from '@nythronix/policy/categories';
import type { Approval } from '@nythronix/proto/approval';
import type { Operator } from '@nythronix/proto/identity';
import { worded } from '../i18n/worded.ts';
import { words } from './words.ts';

export interface Obstacle {
  explanation: string;
  mayStillReject: boolean;
}

/** The server's rule of who may approve, in the reader's language. */
export function obstacleFor(operator: Operator, approval: Approval): Obstacle | undefined {
  const refusal = whyCannotApprove(operator, approval);
  switch (refusal?.code) {
    case undefined:
      return undefined;
    case 'auth.forbidden':
      return { explanation: words.viewerCannot, mayStillReject: false };
    case 'approval.forbidden_category': {
      const missing = missingCategories({ isOwner: false, categories: operator.categories }, approval.categories);
      return { explanation: words.lacksCategories(missing.join(', ')), mayStillReject: false };
    }
    case 'approval.two_person':
      return { explanation: words.askedYourself, mayStillReject: true };
    case 'approval.already_decided':
      return { explanation: words.alreadyApproved, mayStillReject: true };
    default:
      return { explanation: worded(refusal?.phrase), mayStillReject: false };
  }
}
