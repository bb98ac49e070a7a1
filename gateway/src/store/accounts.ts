import { columns } from '@nythronix/kit/service/store/columns';
import { newId } from '@nythronix/kit/client/ids';
import { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { Session } from '@nythronix/kit/service/store/session';
import { EntitySchema } from 'typeorm';

/** A person, across organizations. */
export interface Account {
  id: string;
  email: string;
  name: string;
  /** Empty: no password has been set. */
  passwordHash: string;
  lastOrganizationId: string;
}

const { key, text } = columns;
export const accountEntity = new EntitySchema<Account>({
  name: 'identity_accounts',
  columns: { id: key, email: text, name: text, passwordHash: text, lastOrganizationId: text },
});

export function findAccount({ manager }: Session, where: { id: string } | { email: string }): Promise<Account | null> {
  return manager.findOneBy(accountEntity, where);
}

/** Held while a password is relied on or replaced, and while the account joins an organization. */
export function lockAccount({ manager }: Session, id: string): Promise<Account> {
  return manager.findOneOrFail(accountEntity, { where: { id }, lock: FOR_UPDATE });
}

export async function insertAccount(
  { manager }: Session,
  given: Pick<Account, 'email' | 'name' | 'passwordHash'>,
): Promise<Account> {
  const account = { ...given, id: newId(), lastOrganizationId: '' };
  await manager.insert(accountEntity, account);
  return account;
}

export async function updateAccount({ manager }: Session, id: string, change: Partial<Account>): Promise<void> {
  await manager.update(accountEntity, { id }, change);
}
