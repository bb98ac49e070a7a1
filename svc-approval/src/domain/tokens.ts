import { createHmac, timingSafeEqual } from 'node:crypto';
import type { StoredApproval } from '../store/approvals.ts';
import type { GrantKey } from '../store/grants.ts';

/** Says which grant it is for, and proves it with an HMAC over the plan, the requester and the organization. */
export function tokenFor(secret: string, approval: StoredApproval, machineId: string): string {
  const { organizationId, id, planHash, plan } = approval;
  const statement = JSON.stringify(['approval token', organizationId, id, planHash, plan.requester?.id, machineId]);
  return `nyxapr_${id}.${machineId}.${createHmac('sha256', secret).update(statement).digest('base64url')}`;
}

/** What a token claims to be for, before it is checked. */
export function claimOf(token: string): GrantKey | undefined {
  const [, approvalId, machineId = ''] = /^nyxapr_([^.]+)\.([^.]*)\./.exec(token) ?? [];
  return approvalId ? { approvalId, machineId } : undefined;
}

export function isSameToken(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}
