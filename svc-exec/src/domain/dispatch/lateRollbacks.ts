import type { Logger } from '@nythronix/kit/client/log';
import { phrase } from '@nythronix/kit/common/phrase';
import type { Mesh } from '@nythronix/kit/service/mesh';
import { actorOf, servicePrincipal } from '@nythronix/kit/service/principal';
import { ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { type ProposeRollbackRequest, RequestApprovalRequest } from '@nythronix/proto/exec';
import { contextFor } from '../requests/requestContext.ts';
import type { CardRequests } from './cardRequests.ts';
import { isFinal } from './gate.ts';

/**
 * Asks about a rollback that is too late to run by itself, since the machine may have moved on. The product itself is
 * the requester: the first one's task, or its membership, may have ended.
 */
export async function proposeRollback(
  { mesh, cardRequests, log }: { mesh: Mesh; cardRequests: CardRequests; log: Logger },
  organizationId: string,
  { executionId, approvalId, machineId }: ProposeRollbackRequest,
): Promise<void> {
  const principal = { ...servicePrincipal('exec', organizationId), name: 'Nythronix', scopes: ['read'] };
  try {
    const { approval } = await mesh.client(ApprovalServiceDefinition).getApproval({ approvalId }, { principal });
    if (!approval?.guard?.rollback) return;
    const { channelId, threadId, askedBy, timeoutSecs, guard } = approval;
    const request = { requestId: `rollback ${executionId}`, machine: machineId, command: guard.rollback, timeoutSecs };
    await cardRequests.request(
      { ...contextFor(organizationId, actorOf(principal), channelId), threadId, askedBy },
      RequestApprovalRequest.create({ ...request, reason: phrase('card.late_rollback').text }),
      { selfStarting: true },
    );
  } catch (err) {
    if (!isFinal(err)) throw err;
    log.warn({ err, executionId }, 'no card could be posted for a late rollback');
  }
}
