import { applyEdit } from '@nythronix/kit/common/edits';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { UpdateAccountRequest } from '@nythronix/proto/identity';
import { lockAccount, updateAccount } from '../store/accounts.ts';
import { reviseCredentials } from '../store/credentials.ts';
import { organizationsOf } from '../store/organizations.ts';
import { personNameOf } from './typedValues.ts';

/** Each of the person's organizations sees the new name, and audits the change. */
export async function renameAccount(tx: Transaction, caller: Principal, request: UpdateAccountRequest): Promise<void> {
  const before = await lockAccount(tx, caller.id);
  const { id, email } = before;
  // Someone with no name has read their email in its place.
  const shown = applyEdit({ name: before.name || email }, { name: request.name?.trim() }, request.edit);
  const name = personNameOf(shown.name, email);
  if (name === before.name) return;
  await updateAccount(tx, id, { name });
  // A session's principal carries the name.
  await reviseCredentials(tx, { kinds: ['session'], subjectId: id });
  const details = { email, name, former_name: before.name };
  for (const organization of await organizationsOf(tx, id)) {
    tx.audit(organization.id, caller, { action: 'identity.operator.renamed', subjectId: id, details });
  }
}
