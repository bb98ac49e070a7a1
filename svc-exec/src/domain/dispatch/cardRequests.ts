import { invalid, refused } from '@nythronix/kit/common/errors';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import type { Database } from '@nythronix/kit/service/store/database';
import { Approval, type ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import type { RequestApprovalRequest } from '@nythronix/proto/exec';
import type { Session } from '@nythronix/kit/service/store/session';
import { findCategories } from '../../store/findings.ts';
import { findMachine, type StoredMachine } from '../../store/machines.ts';
import type { RequestContext } from '../requests/requestContext.ts';
import { changeRefusal, reachRefusal } from '../machines/readiness.ts';
import { selectMachines } from '../machines/selectMachines.ts';

/** Turns a request into a plan with frozen targets, and has svc-approval post its card. */
export class CardRequests {
  private readonly database: Database;
  private readonly approvals: MeshClient<typeof ApprovalInternalServiceDefinition>;

  constructor(database: Database, approvals: MeshClient<typeof ApprovalInternalServiceDefinition>) {
    this.database = database;
    this.approvals = approvals;
  }

  /** A fleet's card always starts by itself. */
  async request(
    context: RequestContext,
    request: RequestApprovalRequest,
    { selfStarting = false } = {},
  ): Promise<Approval> {
    const { requestId, command, guard, skillCall, reason, timeoutSecs, rollout } = request;
    const [reference, selector] = [request.machine.trim(), request.selector.trim()];
    if ([reference, selector, skillCall].filter(Boolean).length !== 1) {
      throw invalid('request.invalid/one_target');
    }
    if (skillCall) {
      if (context.requester.kind !== 'ACTOR_KIND_WORKER' || command || guard) {
        throw invalid('request.invalid/skill_call');
      }
      return this.post(this.database, context, requestId, { skillCall, reason, timeoutSecs }, []);
    }
    const plan = { command, guard, reason, timeoutSecs };
    if (selector) {
      const machines = await selectMachines(this.database, context, selector);
      return this.postForFleet(this.database, context, requestId, { ...plan, selector, rollout }, machines);
    }
    const machine = await findMachine(this.database, context.organizationId, reference);
    const refusal =
      reachRefusal(machine, reference, context.reach) ?? (machine && changeRefusal(machine, this.database.clock.now()));
    if (refusal || !machine) throw refusal;
    return this.post(this.database, context, requestId, { ...plan, selfStarting }, [machine]);
  }

  /** Machines that take no changes are left off the card, and those offline go last, so neither stops the rest. */
  postForFleet(
    session: Session,
    context: RequestContext,
    requestId: string,
    plan: Partial<Approval>,
    machines: StoredMachine[],
  ): Promise<Approval> {
    const targets = machines
      .filter(({ facts }) => !facts.readsOnly)
      .sort((a, b) => Number(!a.replicaId) - Number(!b.replicaId));
    if (targets.length === 0) throw refused('machine.reads_only/all');
    return this.post(session, context, requestId, { ...plan, selfStarting: true }, targets);
  }

  private async post(
    session: Session,
    context: RequestContext,
    requestId: string,
    asked: Partial<Approval>,
    machines: StoredMachine[],
  ): Promise<Approval> {
    const { organizationId, requester, askedBy, channelId, taskId } = context;
    const targets = machines.map(({ id, name, labels, facts }) => ({
      machineId: id,
      machineName: name,
      labels,
      runAs: facts.runAs,
    }));
    const found = await findCategories(
      session,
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
