import { notFound, refused } from '@nythronix/kit/common/errors';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import type { Platform } from '@nythronix/kit/service/platform';
import { actorOf, type Principal, seesAll } from '@nythronix/kit/service/principal';
import { type Approval, ApprovalServiceDefinition } from '@nythronix/proto/approval';
import type { FleetRun, RetryRolloutRequest } from '@nythronix/proto/exec';
import type { EntityManager } from 'typeorm';
import {
  findFleetRun,
  findOpenRuns,
  findRunByRequest,
  findSuccessesSince,
  type FleetRunKey,
  lockFleetRun,
  type StoredFleetRun,
} from '../../store/fleetRuns.ts';
import { findMachines } from '../../store/machines.ts';
import type { Askers } from '../askers.ts';
import type { CardRequests } from '../cardRequests.ts';
import { describeRun } from './describeRun.ts';
import { auditRun } from './reviseRun.ts';
import { rolloutKeyOf, type Rollouts } from './rollouts.ts';

interface Dependencies {
  platform: Platform;
  askers: Askers;
  rollouts: Rollouts;
  cardRequests: CardRequests;
}

/** What people do with a rollout: watch it, halt it, and try again with what it left. */
export class RolloutControls {
  private readonly dependencies: Dependencies;
  private readonly cards: MeshClient<typeof ApprovalServiceDefinition>;

  constructor(dependencies: Dependencies) {
    this.dependencies = dependencies;
    this.cards = dependencies.platform.mesh.client(ApprovalServiceDefinition);
  }

  /** A halted rollout is sent once its last machine has ended, so the last update is the whole result. */
  async *watch(reader: Principal, approvalId: string, signal: AbortSignal): AsyncGenerator<FleetRun> {
    const { database, wakeups } = this.dependencies.platform;
    const requestKey = rolloutKeyOf(reader.organizationId, approvalId);
    let revision = 0;
    for await (const _ of wakeups.watch([requestKey], signal)) {
      const run = await findRunByRequest(database.manager, requestKey);
      if (!run) {
        await this.requireComing(reader, approvalId);
        continue;
      }
      if (!seesAll(reader) && run.record.requester?.id !== reader.id) throw rolloutNotFound();
      if (!run.isOpen) return yield await describeRun(database.manager, run);
      if (run.record.revision > revision && run.record.state === 'FLEET_RUN_STATE_RUNNING') {
        yield await describeRun(database.manager, run);
      }
      revision = run.record.revision;
    }
  }

  async halt(caller: Principal, id: string): Promise<FleetRun> {
    const { platform, rollouts } = this.dependencies;
    return platform.database.transaction(async (transaction) => {
      let run: StoredFleetRun = requireRollout(await lockFleetRun(transaction.manager, { ...caller, id }), caller);
      if (run.record.state === 'FLEET_RUN_STATE_RUNNING') {
        auditRun(transaction, run, 'agent.rollout_halted', {}, caller);
        run = await rollouts.halt(transaction, run, `${caller.name} said to start no more.`);
      }
      return describeRun(transaction.manager, run);
    });
  }

  async haltTask(organizationId: string, taskId: string): Promise<void> {
    const { platform, rollouts } = this.dependencies;
    if (!taskId) return;
    for (const key of await findOpenRuns(platform.database.manager, { organizationId, taskId })) {
      await platform.database.transaction(async (transaction) => {
        const run = await lockFleetRun(transaction.manager, key);
        if (run?.plan && run.record.state === 'FLEET_RUN_STATE_RUNNING')
          await rollouts.halt(transaction, run, 'Its task was stopped.');
      });
    }
  }

  async retry(caller: Principal, { requestId, fleetRunId }: RetryRolloutRequest): Promise<Approval> {
    const { platform, askers, cardRequests } = this.dependencies;
    const { manager } = platform.database;
    const { organizationId } = caller;
    const { plan, isOpen } = requireRollout(await findFleetRun(manager, { organizationId, id: fleetRunId }), caller);
    if (isOpen)
      throw refused(
        'rollout.running',
        'The rollout has machines that are running or waiting. Halt it, and let them end.',
      );

    const leftIds = await machinesLeft(manager, { organizationId, id: fleetRunId }, plan);
    const machines = (await findMachines(manager, organizationId, leftIds))
      .filter(({ revoked }) => !revoked)
      .sort((a, b) => leftIds.indexOf(a.id) - leftIds.indexOf(b.id));
    if (machines.length === 0) throw refused('rollout.nothing_left', 'The rollout left no machine to try again.');

    const { command, guard, reason, timeoutSecs, selector, rollout, categories } = plan;
    // A two-person rule still excludes those who asked the first time.
    const askedBy = [...plan.askedBy.filter(({ id }) => id !== caller.id), actorOf(caller)];
    const asker = { ...(await askers.ofCall(caller, '', plan.channelId)), askedBy };
    return cardRequests.postForFleet(
      asker,
      requestId,
      { command, guard, reason, timeoutSecs, selector, rollout, categories },
      machines,
    );
  }

  private async requireComing(reader: Principal, approvalId: string): Promise<void> {
    const { approval } = await this.cards.getApproval({ approvalId }, { principal: reader });
    const isLive = approval?.state === 'APPROVAL_STATE_PENDING' || approval?.state === 'APPROVAL_STATE_APPROVED';
    if (!approval?.rollout)
      throw notFound('rollout.not_found', 'This approval is for one machine, so it has no rollout.');
    if (!isLive)
      throw notFound(
        'rollout.not_found',
        `The card was closed, so nothing rolled out. ${approval.withdrawalReason}`.trim(),
      );
  }
}

/** The ids of the targets where neither the rollout nor a later one of the same command, such as a retry, succeeded. */
async function machinesLeft(manager: EntityManager, key: FleetRunKey, plan: Approval): Promise<string[]> {
  const left = new Set(plan.targets.map(({ machineId }) => machineId));
  const successes = await findSuccessesSince(manager, key.id, [...left]);
  for (const id of new Set(successes.map(({ fleetRunId }) => fleetRunId))) {
    if ((await findFleetRun(manager, { ...key, id }))?.record.command !== plan.command) continue;
    for (const { fleetRunId, machineId } of successes) if (fleetRunId === id) left.delete(machineId);
  }
  return [...left];
}

/** A key controls only its own. */
function requireRollout(run: StoredFleetRun | null, caller: Principal): StoredFleetRun & { plan: Approval } {
  if (!run?.plan || (caller.kind !== 'ACTOR_KIND_OPERATOR' && run.record.requester?.id !== caller.id))
    throw rolloutNotFound();
  return { ...run, plan: run.plan };
}

function rolloutNotFound(): Error {
  return notFound('rollout.not_found', 'There is no such rollout. Check its id.');
}
