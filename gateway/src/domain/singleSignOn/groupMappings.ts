import { invalid } from '@nythronix/kit/common/errors';
import { hasRole } from '@nythronix/kit/common/roles';
import type { GroupMapping, IdentityProvider } from '@nythronix/proto/identity';
import type { Rights } from '../../store/memberships.ts';
import { categoriesOf, folded } from '../typedValues.ts';
import { isGoogle } from './domains.ts';

export const VIEWER: Rights = { role: 'ROLE_VIEWER', categories: [] };

/** Otherwise admins set roles by hand. */
export function doGroupsDecide({ issuer, mappings }: IdentityProvider): boolean {
  return mappings.length > 0 && !isGoogle(issuer);
}

export function mappingsOf(typed: GroupMapping[]): GroupMapping[] {
  return typed.map(({ group, role, categories }) => {
    if (role === 'ROLE_OWNER') {
      throw invalid('sso.invalid/owner_group', { group: group.trim() });
    }
    return { group: group.trim(), role, categories: categoriesOf(categories) };
  });
}

/** Undefined for someone in none of the groups. */
export function rightsOf(mappings: GroupMapping[], groups: string[]): Rights | undefined {
  const held = new Set(groups.map(folded));
  const matched = mappings.filter(({ group }) => held.has(folded(group)));
  if (matched.length === 0) return undefined;
  const { role } = matched.reduce((highest, next) => (hasRole(highest, next.role) ? highest : next));

  // A viewers' group lists no categories, and that must not read as "anything".
  const lists = matched.filter((mapping) => hasRole(mapping, 'ROLE_OPERATOR')).map(({ categories }) => categories);
  const coversAll = lists.some((list) => list.length === 0 || list.includes('*'));
  return { role, categories: coversAll ? [] : [...new Set(lists.flat())] };
}
