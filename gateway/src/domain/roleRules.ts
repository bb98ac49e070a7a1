import { forbidden } from '@nythronix/kit/common/errors';
import { hasRole, rolePhrase } from '@nythronix/kit/common/roles';
import type { Role } from '@nythronix/proto/common';
import type { Operator } from '@nythronix/proto/identity';

export function requireMayGrant(caller: Operator, role: Role): void {
  if (!hasRole(caller, role)) throw forbidden('operator.outranked/grant', { role: rolePhrase(role) });
}

export function requireMayManage(caller: Operator, target: Operator): void {
  if (!hasRole(caller, target.role)) {
    throw forbidden('operator.outranked', { email: target.email });
  }
}

export function requireMayChange(caller: Operator, before: Operator, after: Operator): void {
  requireMayManage(caller, before);
  requireMayGrant(caller, after.role);
  if (caller.id === before.id && caller.role !== 'ROLE_OWNER' && !haveSameCategories(before, after)) {
    throw forbidden('operator.own_categories');
  }
}

export function haveSameCategories(one: Operator, other: Operator): boolean {
  return one.categories.toSorted().join() === other.categories.toSorted().join();
}

export function isActiveOwner({ role, active }: Operator): boolean {
  return active && role === 'ROLE_OWNER';
}
