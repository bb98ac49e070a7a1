import { hasCode, notFound, refused } from '@nythronix/kit/common/errors';
import { phrase, phraseOr, sentences } from '@nythronix/kit/common/phrase';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import type { Platform } from '@nythronix/kit/service/platform';
import { actorOf, type Principal, seesAll } from '@nythronix/kit/service/principal';
import { type Approval, ApprovalServiceDefinition } from '@nythronix/proto/approval';
import type { CancelTaskRequest, FleetRun, RetryRolloutRequest, UndoPlanRequest } from '@nythronix/proto/exec';
import type { Session } from '@nythronix/kit/service/store/session';
import {
  findFleetRun,
  findOpenRuns,
  findParts,
  findRunByRequest,
  lockFleetRun,
  type StoredFleetRun,
} from '../../store/fleetRuns.ts';
import { findMachines } from '../../store/machines.ts';
import { isStoppedBy } from '../dispatch/cancellations.ts';
import type { RequestContext, RequestContexts } from '../requests/requestContext.ts';
import type { CardRequests, PostedCard } from '../dispatch/cardRequests.ts';
import { lockDone, postUndo, type UndoRequest } from './planUndos.ts';
import { describeRun } from './describeRun.ts';
import { auditRun, reviseRun } from './reviseRun.ts';
import { findAttempts, rolloutKeyOf, type Rollouts } from './rollouts.ts';

interface Dependencies {
  platform: Platform;
  contexts: RequestContexts;
  rollouts: Rollouts;
  cardRequests: CardRequests;
}

/** What people do with a rollout: watch it, halt it, try again with what it left, and undo it or any other change. */
export class RolloutControls {
  private readonly dependencies: Dependencies;
  private readonly cards: MeshClient<typeof ApprovalServiceDefinition>;

  constructor(dependencies: Dependencies) {
    this.dependencies = dependencies;
    this.cards = dependencies.platform.mesh.client(ApprovalServiceDefinition);
  }

  /** A halt is sent at once, but the stream goes on until the last machine has ended. */
  async *watch(reader: Principal, approvalId: string, signal: AbortSignal): AsyncGenerator<FleetRun> {
    const { database, wakeups } = this.dependencies.platform;
    const requestKey = rolloutKeyOf(reader.organizationId, approvalId);
    let revision = 0;
    for await (const _ of wakeups.watch([requestKey], signal)) {
      const run = await findRunByRequest(database, requestKey);
      if (!run) {
        await this.requireComing(reader, approvalId);
        continue;
      }
      if (!seesAll(reader) && run.record.requester?.id !== reader.id) throw rolloutNotFound();
      if (!run.isOpen) return yield await describeRun(database, run);
      if (run.record.revision > revision) yield await describeRun(database, run);
      revision = run.record.revision;
    }
  }

  async halt(caller: Principal, id: string): Promise<FleetRun> {
    const { platform, rollouts } = this.dependencies;
    return platform.database.transaction(async (transaction) => {
      let run: StoredFleetRun = requireRollout(await lockFleetRun(transaction, { ...caller, id }), caller);
      if (run.record.state === 'FLEET_RUN_STATE_RUNNING') {
        auditRun(transaction, run, 'agent.rollout_halted', {}, caller);
        run = await rollouts.halt(transaction, run, { code: 'rollout.halted', actor: actorOf(caller) });
      }
      return describeRun(transaction, run);
    });
  }

  async stop(organizationId: string, request: CancelTaskRequest): Promise<void> {
    const { platform, rollouts } = this.dependencies;
    const { taskId, stoppedBy } = request;
    for (const key of await findOpenRuns(platform.database, { organizationId, taskId })) {
      await platform.database.transaction(async (transaction) => {
        const run = await lockFleetRun(transaction, key);
        if (run?.plan && run.record.state === 'FLEET_RUN_STATE_RUNNING' && isStoppedBy(request, run.record))
          await rollouts.halt(transaction, run, { code: 'rollout.stopped', actor: stoppedBy });
      });
    }
  }

  /** The first rollout's row is the lock for all its retries, so that at most one waits or runs. */
  async retry(caller: Principal, { requestId, fleetRunId }: RetryRolloutRequest): Promise<Approval> {
    const { database } = this.dependencies.platform;
    const { organizationId } = caller;
    const { plan, isOpen } = requireRollout(await findFleetRun(database, { organizationId, id: fleetRunId }), caller);
    if (isOpen) throw refused('rollout.running');
    if (plan.undoOfId) return this.undo(caller, { requestId, approvalId: plan.undoOfId, reason: '' });
    const context = await this.contextOf(caller, plan);

    const firstId = plan.retryOfId || fleetRunId;
    return database.transaction(async (transaction) => {
      // What is posted may turn out to be an unrecorded card, and one that has closed since.
      for (;;) {
        const first = (await lockFleetRun(transaction, { organizationId, id: firstId }))!;
        const open = await this.openRetry(transaction, caller, first.record.retryApprovalId);
        const posted = open ? undefined : await this.postRetry(transaction, context, requestId, first, plan);
        if (posted && !posted.isInSlot) return posted;
        const card = (open ?? posted)!;
        for (const id of new Set([firstId, fleetRunId])) {
          const run = (await lockFleetRun(transaction, { organizationId, id }))!;
          if (run.record.retryApprovalId === card.id) continue;
          await reviseRun(transaction, run, await findParts(transaction, id), { retryApprovalId: card.id });
        }
        if (open) return open;
      }
    });
  }

  async undo(caller: Principal, { requestId, approvalId, reason }: UndoPlanRequest): Promise<Approval> {
    const card = await this.cardOf(caller, approvalId);
    if (!mayControl(caller, card)) throw notFound('plan.not_found');
    const reasonPhrase = reason.trim() ? undefined : phrase('plan.undo_reason', { name: caller.name });
    const request = { requestId, card, reason: reasonPhrase?.text ?? reason, reasonPhrase };
    return this.proposeUndo(caller, await this.contextOf(caller, card), request);
  }

  /** For each machine, at most one undo waits or runs. */
  proposeUndo(caller: Principal, context: RequestContext, request: UndoRequest): Promise<Approval> {
    const { platform, cardRequests } = this.dependencies;
    const { onlyMachineId } = request;
    return platform.database.transaction(async (transaction) => {
      // As in `retry`, a card that was posted is recorded, and then looked at like the others.
      for (;;) {
        const done = await lockDone(transaction, caller.organizationId, request.card);
        if (done.isRunning && !onlyMachineId) throw refused('plan.running');
        for (const id of done.undoIds.toReversed()) {
          const open = await this.openRetry(transaction, caller, id);
          if (open?.targets.some(({ machineId }) => (onlyMachineId ?? machineId) === machineId)) return open;
        }
        const card = await postUndo({ session: transaction, cardRequests }, context, request, done);
        if (!card.isInSlot) return card;
        await done.addUndo(card.id);
      }
    });
  }

  async cardOf(reader: Principal, approvalId: string): Promise<Approval> {
    return (await this.cards.getApproval({ approvalId }, { principal: reader })).approval!;
  }

  private async postRetry(
    session: Session,
    context: RequestContext,
    requestId: string,
    first: StoredFleetRun,
    plan: Approval,
  ): Promise<PostedCard> {
    const { doneIds } = await findAttempts(session, first, plan);
    const leftIds = plan.targets.map(({ machineId }) => machineId).filter((id) => !doneIds.has(id));
    const machines = (await findMachines(session, first.organizationId, leftIds))
      .filter(({ revoked }) => !revoked)
      .sort((a, b) => leftIds.indexOf(a.id) - leftIds.indexOf(b.id));
    if (machines.length === 0) throw refused('rollout.nothing_left');
    const { command, guard, upgrade, reason, timeoutSecs, selector, rollout, categories } = plan;
    const same = { command, guard, plan: plan.plan, upgrade, reason, timeoutSecs, selector, rollout, categories };
    const asked = { ...same, retryOfId: first.id, slot: `retry ${first.id} ${first.record.retryApprovalId}` };
    return this.dependencies.cardRequests.postForFleet(session, context, requestId, asked, machines);
  }

  private async contextOf(caller: Principal, plan: Approval): Promise<RequestContext> {
    // A two-person rule still excludes those who asked the first time.
    const askedBy = [...plan.askedBy.filter(({ id }) => id !== caller.id), actorOf(caller)];
    return {
      ...(await this.dependencies.contexts.ofCall(caller, '', plan.channelId)),
      threadId: plan.threadId,
      askedBy,
    };
  }

  /** The card of a retry or an undo, or the edit that replaced it, if it still waits or runs. */
  private async openRetry(session: Session, caller: Principal, approvalId: string): Promise<Approval | undefined> {
    if (!approvalId) return undefined;
    const run = await findRunByRequest(session, rolloutKeyOf(caller.organizationId, approvalId));
    if (run && !run.isOpen) return undefined;
    const { approval } = await this.cards.getApproval({ approvalId }, { principal: caller }).catch((error: unknown) => {
      if (!hasCode(error, 'approval.not_found')) throw error;
      throw refused('rollout.retry_waiting');
    });
    if (approval?.supersededById) return this.openRetry(session, caller, approval.supersededById);
    return run || isLive(approval) ? approval : undefined;
  }

  private async requireComing(reader: Principal, approvalId: string): Promise<void> {
    const { approval } = await this.cards.getApproval({ approvalId }, { principal: reader });
    if (!approval?.rollout) throw notFound('rollout.not_found/one_machine');
    if (!isLive(approval))
      throw notFound(
        'rollout.not_found',
        sentences(
          phrase('rollout.not_found/card_closed'),
          phraseOr(approval.withdrawalPhrase, approval.withdrawalReason),
        ),
      );
  }
}

function isLive(approval: Approval | undefined): boolean {
  return approval?.state === 'APPROVAL_STATE_PENDING' || approval?.state === 'APPROVAL_STATE_APPROVED';
}

/** A key controls only its own. */
function mayControl(caller: Principal, { requester }: Pick<Approval, 'requester'>): boolean {
  return caller.kind === 'ACTOR_KIND_OPERATOR' || requester?.id === caller.id;
}

function requireRollout(run: StoredFleetRun | null, caller: Principal): StoredFleetRun & { plan: Approval } {
  if (!run?.plan || !mayControl(caller, run.record)) throw rolloutNotFound();
  return { ...run, plan: run.plan };
}

function rolloutNotFound(): Error {
  return notFound('rollout.not_found');
}
