import { columns } from '@nythronix/kit/service/store/columns';
import { newId } from '@nythronix/kit/client/ids';
import { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { Session } from '@nythronix/kit/service/store/session';
import { EntitySchema } from 'typeorm';

/** A person, across organizations. */
export interface Account {
  id: string;
  email: string;
  /** Nobody's email is verified, so several accounts can claim one. They are counted from 0. */
  namesake: number;
  name: string;
  /** Empty: no password has been set. */
  passwordHash: string;
  lastOrganizationId: string;
}

const { key, text, integer } = columns;
export const accountEntity = new EntitySchema<Account>({
  name: 'identity_accounts',
  columns: { id: key, email: text, namesake: integer, name: text, passwordHash: text, lastOrganizationId: text },
});

export function findAccount({ manager }: Session, where: { id: string }): Promise<Account | null> {
  return manager.findOneBy(accountEntity, where);
}

/** The oldest first. */
export function accountsOf({ manager }: Session, email: string): Promise<Account[]> {
  return manager.find(accountEntity, { where: { email }, order: { namesake: 'ASC' } });
}

/** Held while a password is relied on or replaced, and while the account joins an organization. */
export function lockAccount({ manager }: Session, id: string): Promise<Account> {
  return manager.findOneOrFail(accountEntity, { where: { id }, lock: FOR_UPDATE });
}

export async function insertAccount(
  { manager }: Session,
  given: Pick<Account, 'email' | 'name' | 'passwordHash'>,
  namesake = 0,
): Promise<Account> {
  const account = { ...given, namesake, id: newId(), lastOrganizationId: '' };
  await manager.insert(accountEntity, account);
  return account;
}

export async function updateAccount({ manager }: Session, id: string, change: Partial<Account>): Promise<void> {
  await manager.update(accountEntity, { id }, change);
}

/** The other accounts that claim this one's email. */
export async function namesakesOf(session: Session, { id, email }: Pick<Account, 'id' | 'email'>): Promise<Account[]> {
  return (await accountsOf(session, email)).filter((other) => other.id !== id);
}
