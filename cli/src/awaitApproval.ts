import { forbidden } from '@nythronix/kit/common/errors';
import { retryTransient } from '@nythronix/kit/client/retry';
import { type Approval, ApprovalServiceDefinition } from '@nythronix/proto/approval';
import type { Cli } from './cli.ts';
import { wordFor } from './display/text.ts';

/** Waits, through restarts and edits, until a card is approved. Throws if it ends any other way. */
export async function awaitApproval(cli: Cli, approvalId: string, signal: AbortSignal): Promise<Approval> {
  const approval = await retryTransient(async () => {
    for await (const update of cli.client(ApprovalServiceDefinition).watchApproval({ approvalId }, { signal })) {
      if (update.approval && update.approval.state !== 'APPROVAL_STATE_PENDING') return update.approval;
    }
    throw new Error('The server stopped watching a card that is still pending.');
  }, signal);

  if (approval.supersededById) return awaitApproval(cli, approval.supersededById, signal);
  if (approval.state === 'APPROVAL_STATE_APPROVED') return approval;
  const state = wordFor(approval.state);
  const why = approval.withdrawalReason || approval.decisions.at(-1)?.comment;
  throw forbidden(`approval.${state}`, `The card was ${state}, and nothing ran.${why ? ` Comment: ${why}` : ''}`);
}
