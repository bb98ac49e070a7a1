import { notFound, refused } from '@nythronix/kit/common/errors';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Approval } from '@nythronix/proto/approval';
import type { Execution } from '@nythronix/proto/exec';
import { findExecutions } from '../../store/executions.ts';
import { findParts, findRunByRequest, type StoredFleetRun } from '../../store/fleetRuns.ts';
import { findMachines } from '../../store/machines.ts';
import type { CardRequests } from '../dispatch/cardRequests.ts';
import { rolloutKeyOf } from './rollouts.ts';
import type { RequestContext } from '../requests/requestContext.ts';
import { type EarlierUndo, isUnreported, reversePlan } from '../plans/reversePlan.ts';

export type PlanRun = StoredFleetRun & { plan: Approval };

export async function findPlanRun(session: Session, organizationId: string, approvalId: string): Promise<PlanRun> {
  const run = await findRunByRequest(session, rolloutKeyOf(organizationId, approvalId));
  if (!run?.plan?.plan) throw notFound('plan.not_found');
  return { ...run, plan: run.plan };
}

/** Posts the card that reverses a plan on its machines, or on one of them, but for what an earlier undo took back. */
export async function postUndo(
  { session, cardRequests }: { session: Session; cardRequests: CardRequests },
  context: RequestContext,
  { requestId, run, onlyMachineId }: { requestId: string; run: PlanRun; onlyMachineId?: string },
): Promise<Approval> {
  const { organizationId } = context;
  const card = run.plan;
  const executions = (await executionsOf(session, run.id)).filter(
    ({ machineId }) => (onlyMachineId ?? machineId) === machineId,
  );
  const earlier = await findEarlierUndos(session, run);
  const reversal = reversePlan(card, card.plan!, executions, earlier);
  const ids = [...reversal.stepsByMachine.keys()];
  const machines = (ids.length > 0 ? await findMachines(session, organizationId, ids) : [])
    .filter(({ revoked }) => !revoked)
    .sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  if (machines.length === 0) {
    const lost = [...executions, ...earlier.map(({ execution }) => execution)].find(isUnreported);
    throw lost
      ? refused('plan.nothing_to_undo/unknown', { machine: lost.machineName })
      : refused('plan.nothing_to_undo');
  }
  const { reason, timeoutSecs, selector, categories } = card;
  const rollout = { batchSize: card.rollout?.batchSize ?? 0, deadlineSecs: 0, soakSecs: 0 };
  const asked = { reason, timeoutSecs, selector, categories, rollout, undoOfId: card.id };
  const withKept = { ...asked, keptCommands: reversal.keptCommands };
  return cardRequests.postForFleet(session, context, requestId, withKept, machines, reversal);
}

async function findEarlierUndos(session: Session, { organizationId, record }: PlanRun): Promise<EarlierUndo[]> {
  const earlier: EarlierUndo[] = [];
  for (const approvalId of record.allUndoApprovalIds) {
    const undo = await findRunByRequest(session, rolloutKeyOf(organizationId, approvalId));
    if (!undo?.plan) continue;
    for (const execution of await executionsOf(session, undo.id)) earlier.push({ card: undo.plan, execution });
  }
  return earlier;
}

async function executionsOf(session: Session, runId: string): Promise<Execution[]> {
  const ids = (await findParts(session, runId)).map(({ id }) => id);
  return (await findExecutions(session, ids)).map(({ record }) => record);
}
