import { invalid, refused } from '@nythronix/kit/common/errors';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import { Approval, type ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import type { RequestApprovalRequest } from '@nythronix/proto/exec';
import type { EntityManager } from 'typeorm';
import { findCategories } from '../store/findings.ts';
import { findMachine, type StoredMachine } from '../store/machines.ts';
import type { Asker } from './askers.ts';
import { whyNoChanges, whyOutOfReach } from './machines/readiness.ts';
import { selectMachines } from './machines/selectMachines.ts';

/** Turns a wish into a plan with frozen targets, and has svc-approval post its card. */
export class CardRequests {
  private readonly manager: EntityManager;
  private readonly approvals: MeshClient<typeof ApprovalInternalServiceDefinition>;

  constructor(manager: EntityManager, approvals: MeshClient<typeof ApprovalInternalServiceDefinition>) {
    this.manager = manager;
    this.approvals = approvals;
  }

  /** A fleet's card always starts by itself. */
  async request(asker: Asker, request: RequestApprovalRequest, { selfStarting = false } = {}): Promise<Approval> {
    const { requestId, command, guard, skillCall, reason, timeoutSecs, rollout } = request;
    const [reference, selector] = [request.machine.trim(), request.selector.trim()];
    if ([reference, selector, skillCall].filter(Boolean).length !== 1) {
      throw invalid('request.invalid', 'Give exactly one of machine, selector and skill_call.');
    }
    if (skillCall) {
      if (asker.requester.kind !== 'ACTOR_KIND_WORKER' || command || guard) {
        throw invalid('request.invalid', 'A skill call is asked for by a worker, with no command and no guard.');
      }
      return this.post(asker, requestId, { skillCall, reason, timeoutSecs }, []);
    }
    const plan = { command, guard, reason, timeoutSecs };
    if (selector) {
      const machines = await selectMachines(this.manager, asker, selector);
      return this.postForFleet(asker, requestId, { ...plan, selector, rollout }, machines);
    }
    const machine = await findMachine(this.manager, asker.organizationId, reference);
    const obstacle = whyOutOfReach(machine, reference, asker.reach) ?? (machine && whyNoChanges(machine, guard));
    if (obstacle || !machine) throw obstacle;
    return this.post(asker, requestId, { ...plan, selfStarting }, [machine]);
  }

  /** Machines that take no changes are left off the card, and those offline go last, so neither stops the rest. */
  postForFleet(asker: Asker, requestId: string, plan: Partial<Approval>, machines: StoredMachine[]): Promise<Approval> {
    const targets = machines
      .filter(({ facts }) => !facts.readsOnly)
      .sort((a, b) => Number(!a.replicaId) - Number(!b.replicaId));
    if (targets.length === 0) throw refused('machine.reads_only', 'Every one of these machines allows only reads.');
    return this.post(asker, requestId, { ...plan, selfStarting: true }, targets);
  }

  private async post(
    asker: Asker,
    requestId: string,
    asked: Partial<Approval>,
    machines: StoredMachine[],
  ): Promise<Approval> {
    const { organizationId, requester, askedBy, channelId, taskId } = asker;
    const targets = machines.map(({ id, name, labels, facts }) => ({
      machineId: id,
      machineName: name,
      labels,
      runAs: facts.runAs,
    }));
    const found = await findCategories(
      this.manager,
      asked.command ?? '',
      machines.map(({ id }) => id),
    );
    const categories = [...(asked.categories ?? []), ...found];
    const plan = { ...asked, targets, categories, requester, askedBy, channelId, taskId };
    const { approval = Approval.create() } = await this.approvals.createApproval(
      { requestId, plan },
      { organizationId },
    );
    return approval;
  }
}
