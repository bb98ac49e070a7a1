import { hasRole } from '@nythronix/kit/common/roles';
import type { Role } from '@nythronix/proto/common';
import type { Operator, Organization } from '@nythronix/proto/identity';
import { createContext, use } from 'react';

export interface Self {
  operator: Operator;
  organization: Organization;
  organizations: Organization[];
  /** The session came by single sign-on, and has no password behind it. */
  singleSignOn: boolean;
}

export const SelfContext = createContext<Self | undefined>(undefined);

export function useSelf(): Self {
  const self = use(SelfContext);
  if (!self) throw new Error('useSelf is called outside the shell.');
  return self;
}

/** Only decides what to offer: the server checks every call itself. */
export function useHasRole(least: Role): boolean {
  return hasRole(useSelf().operator, least);
}

export function nameOf(operator: Operator): string {
  return operator.name || operator.email;
}
