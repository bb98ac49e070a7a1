import { notFound, refused } from '@nythronix/kit/common/errors';
import type { Phrase } from '@nythronix/kit/common/phrase';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { Approval } from '@nythronix/proto/approval';
import type { Execution } from '@nythronix/proto/exec';
import { findExecutions } from '../../store/executions.ts';
import { findParts, findRunByRequest, lockFleetRun } from '../../store/fleetRuns.ts';
import { findMachines } from '../../store/machines.ts';
import { lockSoleExecution, saveUndoIds } from '../../store/undos.ts';
import type { CardRequests, PostedCard } from '../dispatch/cardRequests.ts';
import { hasEnded } from '../executions/records.ts';
import { agentAgeRefusal } from '../machines/readiness.ts';
import { type EarlierUndo, isUnreported, reversePlan } from '../plans/reversePlan.ts';
import type { RequestContext } from '../requests/requestContext.ts';
import { reviseRun } from './reviseRun.ts';
import { rolloutKeyOf } from './rollouts.ts';

export interface UndoRequest {
  requestId: string;
  card: Approval;
  reason: string;
  /** If the server wrote the reason. */
  reasonPhrase?: Phrase;
  onlyMachineId?: string;
}

/** What a card has run, as a rollout or as one execution, and the cards that were posted to undo it. */
export interface Done {
  executions: Execution[];
  isRunning: boolean;
  undoIds: string[];
  addUndo(approvalId: string): Promise<unknown>;
}

/** The lock holds for the card's undos, so that two cannot take back one step. */
export async function lockDone(transaction: Transaction, organizationId: string, card: Approval): Promise<Done> {
  if (!card.rollout) {
    const execution = await lockSoleExecution(transaction, organizationId, card.id);
    if (!execution) throw notFound('plan.not_found');
    const { record } = execution;
    const undoIds = record.undoApprovalIds;
    const addUndo: Done['addUndo'] = (id) => saveUndoIds(transaction, execution, [...undoIds, id]);
    return { executions: [record], isRunning: !hasEnded(record), undoIds, addUndo };
  }
  const found = await findRunByRequest(transaction, rolloutKeyOf(organizationId, card.id));
  const run = found && (await lockFleetRun(transaction, found));
  if (!run) throw notFound('plan.not_found');
  const undoIds = run.record.allUndoApprovalIds;
  const addUndo: Done['addUndo'] = async (id) => {
    const fields = { undoApprovalId: id, allUndoApprovalIds: [...undoIds, id] };
    return reviseRun(transaction, run, await findParts(transaction, run.id), fields);
  };
  return { executions: await executionsOf(transaction, run.id), isRunning: run.isOpen, undoIds, addUndo };
}

/** Posts the card that reverses another on its machines, or on one of them, but for what an earlier undo took back. */
export async function postUndo(
  { session, cardRequests }: { session: Session; cardRequests: CardRequests },
  context: RequestContext,
  { requestId, card, reason, reasonPhrase, onlyMachineId }: UndoRequest,
  done: Done,
): Promise<PostedCard> {
  const { organizationId } = context;
  const executions = done.executions.filter(({ machineId }) => (onlyMachineId ?? machineId) === machineId);
  const earlier = await findEarlierUndos(session, organizationId, done.undoIds);
  const reversal = reversePlan(card, executions, earlier);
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
  // An agent that cannot run a plan can still take back a single command, with no check.
  const isCheckless = machines.some((machine) => agentAgeRefusal(machine, reversal));
  const plan = isCheckless ? { ...reversal.plan, check: '', checkSecs: 0 } : reversal.plan;
  const { timeoutSecs, selector, categories } = card;
  const rollout = { batchSize: card.rollout?.batchSize ?? 0, deadlineSecs: 0, soakSecs: 0 };
  const asked = { reason, reasonPhrase, timeoutSecs, selector, categories, rollout, undoOfId: card.id };
  const withKept = { ...asked, keptCommands: reversal.keptCommands, slot: `undo ${card.id} ${done.undoIds.length}` };
  return cardRequests.postForFleet(session, context, requestId, withKept, machines, { ...reversal, plan });
}

async function findEarlierUndos(session: Session, organizationId: string, undoIds: string[]): Promise<EarlierUndo[]> {
  const earlier: EarlierUndo[] = [];
  for (const approvalId of undoIds) {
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
