import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Role } from '@nythronix/proto/common';
import type { Operator } from '@nythronix/proto/identity';
import { EntitySchema, IsNull, Not } from 'typeorm';

export type Rights = Pick<Operator, 'role' | 'categories'>;

export interface Membership extends Rights {
  organizationId: string;
  accountId: string;
  active: boolean;
  /** A digest of the issuer and subject under which single sign-on knows this person. */
  providerSubject?: string | null;
}

const { key, text, json, boolean } = columns;
export const membershipEntity = new EntitySchema<Membership>({
  name: 'identity_memberships',
  columns: {
    organizationId: key,
    accountId: key,
    role: text,
    categories: json,
    active: boolean,
    providerSubject: { ...text, nullable: true },
  },
});

interface OperatorRow {
  id: string;
  email: string;
  name: string;
  role: Role;
  categories: string;
  active: number;
}

async function selectOperators(
  { manager }: Session,
  organizationId: string,
  condition: string,
  values: unknown[],
): Promise<Operator[]> {
  const rows = await manager.query<OperatorRow[]>(
    `SELECT a.id, a.email, a.name, m.role, m.categories, m.active
     FROM identity_memberships m JOIN identity_accounts a ON a.id = m.account_id
     WHERE m.organization_id = ? AND ${condition}`,
    [organizationId, ...values],
  );
  return rows.map((row) => ({
    ...row,
    name: row.name || row.email,
    categories: JSON.parse(row.categories) as string[],
    active: row.active === 1,
  }));
}

export async function findOperator(
  session: Session,
  organizationId: string,
  emailOrId: string,
): Promise<Operator | undefined> {
  const condition = emailOrId.includes('@') ? 'a.email = ?' : 'a.id = ?';
  return (await selectOperators(session, organizationId, condition, [emailOrId])).at(0);
}

export async function findOperatorBySubject(
  session: Session,
  organizationId: string,
  providerSubject: string,
): Promise<Operator | undefined> {
  return (await selectOperators(session, organizationId, 'm.provider_subject = ?', [providerSubject])).at(0);
}

export function operatorsKnownToProvider(session: Session, organizationId: string): Promise<Operator[]> {
  return selectOperators(session, organizationId, 'm.provider_subject IS NOT NULL', []);
}

export function hasProviderSubject({ manager }: Session, organizationId: string, accountId: string): Promise<boolean> {
  return manager.existsBy(membershipEntity, { organizationId, accountId, providerSubject: Not(IsNull()) });
}

export function operatorsAfter(
  session: Session,
  organizationId: string,
  email: string,
  limit: number,
): Promise<Operator[]> {
  return selectOperators(session, organizationId, 'a.email > ? ORDER BY a.email LIMIT ?', [email, limit]);
}

/** The oldest account first. */
export function activeOwners(session: Session, organizationId: string): Promise<Operator[]> {
  return selectOperators(session, organizationId, "m.role = 'ROLE_OWNER' AND m.active ORDER BY a.id", []);
}

/** A deactivated membership counts, because it can be restored. */
export function belongsElsewhere({ manager }: Session, organizationId: string, accountId: string): Promise<boolean> {
  return manager.existsBy(membershipEntity, { accountId, organizationId: Not(organizationId) });
}

export async function insertMembership({ manager }: Session, membership: Omit<Membership, 'active'>): Promise<void> {
  await manager.insert(membershipEntity, { ...membership, active: true });
}

export async function updateMembership(
  { manager }: Session,
  where: { organizationId: string; accountId?: string },
  change: Partial<Membership>,
): Promise<void> {
  await manager.update(membershipEntity, where, change);
}
