import type { Logger } from '@nythronix/kit/client/log';
import { actorOf, servicePrincipal } from '@nythronix/kit/service/principal';
import type { Database } from '@nythronix/kit/service/store/database';
import type { ProposeRollbackRequest } from '@nythronix/proto/exec';
import { isFinal } from '../dispatch/gate.ts';
import { findPlanRun } from './planUndos.ts';
import { contextFor } from '../requests/requestContext.ts';
import type { RolloutControls } from './rolloutControls.ts';

/** Asks about undoing a plan that its agent found too late to go on with. The product itself is the requester. */
export async function proposeLateUndo(
  { database, rolloutControls, log }: { database: Database; rolloutControls: RolloutControls; log: Logger },
  organizationId: string,
  { executionId, approvalId, machineId }: ProposeRollbackRequest,
): Promise<void> {
  const principal = { ...servicePrincipal('exec', organizationId), name: 'Nythronix', scopes: ['read'] };
  try {
    const run = await findPlanRun(database, organizationId, approvalId);
    const { channelId, threadId, askedBy } = run.plan;
    const context = { ...contextFor(organizationId, actorOf(principal), channelId), threadId, askedBy };
    const request = { requestId: `undo ${executionId}`, run, onlyMachineId: machineId };
    await rolloutControls.proposeUndo(principal, context, request);
  } catch (err) {
    if (!isFinal(err)) throw err;
    log.warn({ err, executionId }, 'no card could be posted to undo a late plan');
  }
}
