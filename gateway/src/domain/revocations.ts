import { type Phrase, phrase, reasonFields } from '@nythronix/kit/common/phrase';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import { ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import { revokeCredentials } from '../store/credentials.ts';

/** Revokes one key or all of a maker's, withdraws their cards, and audits each. */
export async function revokeApiKeys(
  tx: Transaction,
  actor: Principal,
  which: { id: string } | { subjectId: string },
): Promise<void> {
  const { organizationId } = actor;
  for (const { id, details } of await revokeCredentials(tx, { kinds: ['apiKey'], organizationId, ...which })) {
    const { name } = details;
    withdrawApprovals(tx, organizationId, id, phrase('withdrawn.key_revoked', { name }));
    tx.audit(organizationId, actor, { action: 'identity.api_key.revoked', subjectId: id, details: { name } });
  }
}

export function withdrawApprovals(tx: Transaction, organizationId: string, actorId: string, reason: Phrase): void {
  tx.send(ApprovalInternalServiceDefinition, 'withdrawApprovals', organizationId, { actorId, ...reasonFields(reason) });
}
