import { forbidden, notFound, type NyxError, unauthenticated } from '@nythronix/kit/common/errors';
import type { Principal } from '@nythronix/kit/service/principal';
import { hasRole, roleName, rolePhrase } from '@nythronix/kit/common/roles';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { Role } from '@nythronix/proto/common';
import type { Operator } from '@nythronix/proto/identity';
import { findOperator, type Rights } from '../store/memberships.ts';
import { lockOrganization } from '../store/organizations.ts';
import { folded } from './typedValues.ts';

export function invalidCredential(): NyxError {
  return unauthenticated('auth.invalid');
}

export async function requireOperator(session: Session, organizationId: string, emailOrId: string): Promise<Operator> {
  const operator = await findOperator(session, organizationId, folded(emailOrId));
  if (!operator) throw notFound('operator.not_found', { operator: emailOrId.trim() });
  return operator;
}

/**
 * Locks the organization and returns the person behind the call as they are now. The principal was signed
 * a moment ago, and someone who is being removed must not slip in a last key or invitation.
 */
export async function lockCaller(tx: Transaction, principal: Principal, least: Role): Promise<Operator> {
  await lockOrganization(tx, principal.organizationId);
  const caller = await findOperator(tx, principal.organizationId, principal.operatorId ?? principal.id);
  if (!caller?.active) throw invalidCredential();
  if (!hasRole(caller, least)) throw forbidden('auth.forbidden/role', { role: rolePhrase(least) });
  return caller;
}

export function principalOf({ id, name, role, categories }: Operator, organizationId: string): Principal {
  return { kind: 'ACTOR_KIND_OPERATOR', id, name, organizationId, role, categories };
}

/** For an audit event. */
export function describeRights({ role, categories }: Rights): { role: string; categories: string } {
  return { role: roleName(role), categories: categories.join(',') || '*' };
}
