import type { Access } from '@nythronix/proto/common';
import { forbidden, unauthenticated } from '../common/errors.ts';
import type { Principal } from './principal.ts';
import { hasRole, roleName } from '../common/roles.ts';

/** Whether anyone outside the control plane may call an RPC. */
export function isPublic(access: Partial<Access>): boolean {
  return Boolean(access.operator ?? access.worker ?? access.agent ?? access.supervisor ?? access.anyone);
}

/** Throws unless the access rule in an RPC's contract admits the caller. */
export function authorize(access: Partial<Access>, principal: Principal): void {
  if (access.anyone || (access.host && principal.kind === 'ACTOR_KIND_SERVICE')) return;
  if (principal.kind === 'ACTOR_KIND_SUPERVISOR') return requireKind(access.supervisor, 'The supervisor');
  if (principal.organizationId === '') throw unauthenticated('auth.required', 'Sign in first.');

  switch (principal.kind) {
    case 'ACTOR_KIND_OPERATOR':
      return requireRole(access, principal);
    case 'ACTOR_KIND_API_KEY':
      requireScope(access, principal);
      return requireRole(access, principal);
    case 'ACTOR_KIND_WORKER':
      return requireKind(access.worker, 'A worker');
    case 'ACTOR_KIND_AGENT':
      return requireKind(access.agent, 'An agent');
    case 'ACTOR_KIND_SERVICE':
      return requireKind(access.service, 'A service');
    default:
      throw unauthenticated('auth.required', 'Sign in first.');
  }
}

function requireKind(allowed: boolean | undefined, caller: string): void {
  if (!allowed) throw forbidden('auth.forbidden', `${caller} cannot make this call.`);
}

function requireRole({ operator: least }: Partial<Access>, principal: Principal): void {
  if (!least) return requireKind(false, 'An operator');
  if (!hasRole(principal, least)) {
    throw forbidden('auth.forbidden', `This takes the role ${roleName(least)} or higher. Ask an admin.`);
  }
}

function requireScope({ scope }: Partial<Access>, principal: Principal): void {
  if (!scope) return requireKind(false, 'An API key');
  const accepted = scope.split(' ');
  if (!accepted.some((name) => principal.scopes?.includes(name))) {
    throw forbidden('auth.forbidden', `This takes a key with the scope ${accepted.join(' or ')}.`);
  }
}
