import { notFound, refused } from '@nythronix/kit/common/errors';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Approval } from '@nythronix/proto/approval';
import { findExecutions } from '../../store/executions.ts';
import { findParts, findRunByRequest, type StoredFleetRun } from '../../store/fleetRuns.ts';
import { findMachines } from '../../store/machines.ts';
import type { CardRequests } from '../dispatch/cardRequests.ts';
import { rolloutKeyOf } from './rollouts.ts';
import type { RequestContext } from '../requests/requestContext.ts';
import { reversePlan } from '../plans/reversePlan.ts';

export type PlanRun = StoredFleetRun & { plan: Approval };

export async function findPlanRun(session: Session, organizationId: string, approvalId: string): Promise<PlanRun> {
  const run = await findRunByRequest(session, rolloutKeyOf(organizationId, approvalId));
  if (!run?.plan?.plan) throw notFound('plan.not_found');
  return { ...run, plan: run.plan };
}

/** Posts the card that reverses a plan on its machines, or on one of them, but for where an earlier undo succeeded. */
export async function postUndo(
  { session, cardRequests }: { session: Session; cardRequests: CardRequests },
  context: RequestContext,
  { requestId, run, onlyMachineId }: { requestId: string; run: PlanRun; onlyMachineId?: string },
): Promise<Approval> {
  const { organizationId } = context;
  const card = run.plan;
  const undoneIds = await findUndoneMachines(session, run);
  const parts = (await findParts(session, run.id)).filter(
    ({ machineId }) => !undoneIds.has(machineId) && (onlyMachineId ?? machineId) === machineId,
  );
  const executions = await findExecutions(
    session,
    parts.map(({ id }) => id),
  );
  const reversal = reversePlan(
    card,
    card.plan!,
    executions.map(({ record }) => record),
  );
  const ids = [...reversal.stepsByMachine.keys()];
  const machines = (ids.length > 0 ? await findMachines(session, organizationId, ids) : [])
    .filter(({ revoked }) => !revoked)
    .sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  if (machines.length === 0) throw refused('plan.nothing_to_undo');
  const { reason, timeoutSecs, selector, categories } = card;
  const rollout = { batchSize: card.rollout?.batchSize ?? 0, deadlineSecs: 0, soakSecs: 0 };
  const asked = { reason, timeoutSecs, selector, categories, rollout, undoOfId: card.id };
  const withKept = { ...asked, keptCommands: reversal.keptCommands };
  return cardRequests.postForFleet(session, context, requestId, withKept, machines, reversal);
}

async function findUndoneMachines(session: Session, { organizationId, record }: PlanRun): Promise<Set<string>> {
  const machineIds = new Set<string>();
  for (const approvalId of record.allUndoApprovalIds) {
    const undo = await findRunByRequest(session, rolloutKeyOf(organizationId, approvalId));
    for (const part of undo ? await findParts(session, undo.id) : []) {
      if (part.succeeded) machineIds.add(part.machineId);
    }
  }
  return machineIds;
}
