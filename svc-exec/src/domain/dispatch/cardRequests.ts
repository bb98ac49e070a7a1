import { isConfined } from '@nythronix/kit/common/confinement';
import { invalid, refused } from '@nythronix/kit/common/errors';
import { planOf } from '@nythronix/kit/common/plans';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import type { Database } from '@nythronix/kit/service/store/database';
import {
  Approval,
  type ApprovalInternalServiceDefinition,
  Classification,
  Plan,
  Target,
} from '@nythronix/proto/approval';
import { type PreviewCommandRequest, PreviewCommandResponse, type RequestApprovalRequest } from '@nythronix/proto/exec';
import type { Session } from '@nythronix/kit/service/store/session';
import { findCategories } from '../../store/findings.ts';
import { findMachine, type StoredMachine } from '../../store/machines.ts';
import type { RequestContext } from '../requests/requestContext.ts';
import { changeRefusal, reachRefusal } from '../machines/readiness.ts';
import { selectMachines } from '../machines/selectMachines.ts';
import { checkPlan } from '../plans/checkPlan.ts';
import type { PlanDrafts } from './planDrafts.ts';
import type { Reversal } from '../plans/reversePlan.ts';
import { findNamedMachines, findProbedMachines } from '../machines/knownMachines.ts';

/**
 * svc-approval keeps a card even if the transaction that was to record it fails. Only one card fits in a slot, so the
 * next request for the same retry or undo gets that card, and records it.
 */
type AskedCard = Partial<Approval> & { slot?: string };
/** A repeated request gets its first card, which may lie in an earlier slot. */
export type PostedCard = Approval & { isInSlot: boolean };

/** Turns a request into a plan with frozen targets, and has svc-approval post its card. */
export class CardRequests {
  private readonly database: Database;
  private readonly approvals: MeshClient<typeof ApprovalInternalServiceDefinition>;
  private readonly drafts: PlanDrafts;

  constructor(database: Database, approvals: MeshClient<typeof ApprovalInternalServiceDefinition>, drafts: PlanDrafts) {
    this.drafts = drafts;
    this.database = database;
    this.approvals = approvals;
  }

  /** A fleet's card, and a plan's, always starts by itself. */
  async request(
    context: RequestContext,
    request: RequestApprovalRequest,
    { selfStarting = false } = {},
  ): Promise<Approval> {
    const { requestId, command, guard, edit, skillCall, reason, timeoutSecs, rollout } = request;
    const [reference, selector] = [request.machine.trim(), request.selector.trim()];
    if ([reference, selector, skillCall].filter(Boolean).length !== 1) {
      throw invalid('request.invalid/one_target');
    }
    if (request.plan && (command || guard || edit || skillCall)) throw invalid('plan.invalid/with_command');
    if (edit && (command || skillCall || guard?.rollback || guard?.requireConnection)) {
      throw invalid('plan.invalid/edit_alone');
    }
    if (skillCall) {
      if (context.requester.kind !== 'ACTOR_KIND_WORKER' || command || guard) {
        throw invalid('request.invalid/skill_call');
      }
      return this.post(this.database, context, requestId, { skillCall, reason, timeoutSecs }, []);
    }
    const asked = edit ? Plan.create({ ...guard, steps: [{ edit }] }) : request.plan;
    const plan: Partial<Approval> = {
      ...(asked ? { plan: checkPlan(asked) } : { command, guard }),
      reason,
      timeoutSecs,
    };
    if (selector) {
      const machines = await selectMachines(this.database, context, selector);
      return this.postForFleet(this.database, context, requestId, { ...plan, selector, rollout }, machines);
    }
    const machine = await findMachine(this.database, context.organizationId, reference);
    const refusal =
      reachRefusal(machine, reference, context.reach) ?? (machine && changeRefusal(machine, this.database.clock.now()));
    if (refusal || !machine) throw refusal;
    if (request.plan) return this.postForFleet(this.database, context, requestId, { ...plan, rollout }, [machine]);
    const single = plan.plan
      ? await this.drafts.draftSingle(context, requestId, plan.plan, machine)
      : { command, guard };
    return this.post(this.database, context, requestId, { ...single, reason, timeoutSecs, selfStarting }, [machine]);
  }

  /** Machines that take no changes are left off the card, and those offline go last, so neither stops the rest. */
  async postForFleet(
    session: Session,
    context: RequestContext,
    requestId: string,
    plan: AskedCard,
    machines: StoredMachine[],
    reversal?: Reversal,
  ): Promise<PostedCard> {
    const targets = changeable(machines);
    if (targets.length === 0) throw refused('machine.reads_only/all');
    const draft = reversal
      ? await this.drafts.draftUndo(context, requestId, reversal, targets)
      : plan.plan && (await this.drafts.draft(context, requestId, plan.plan, targets));
    const drafted = targets.filter(
      ({ id }) => draft?.variants.some(({ machineIds }) => machineIds.includes(id)) ?? true,
    );
    return this.post(session, context, requestId, { ...plan, ...draft, selfStarting: true }, drafted);
  }

  /** The card is worked out as a real one is. A read needs one too where its machine would not run it unasked. */
  async preview(context: RequestContext, request: PreviewCommandRequest): Promise<PreviewCommandResponse> {
    const { database } = this;
    const { organizationId } = context;
    const machines = await this.aimedAt(context, request);
    const asked = await onMachines(database, { command: request.command }, changeable(machines));
    const plain = await this.approvals.previewApproval({ plan: asked }, { organizationId });
    const knownMachines = await findProbedMachines(
      database,
      organizationId,
      () => context.reach,
      plain.plan?.classification,
    );
    const { plan = Approval.create() } =
      knownMachines.length > 0
        ? await this.approvals.previewApproval({ plan: asked, knownMachines }, { organizationId })
        : plain;
    const classification = Classification.create(plan.classification);
    const isUnconfined = classification.onlyConfined && machines.some(({ facts }) => !isConfined(facts));
    if (classification.verdict === 'VERDICT_AUTO' && (isUnconfined || asked.categories?.length)) {
      classification.verdict = 'VERDICT_APPROVAL';
    }
    if (classification.verdict !== 'VERDICT_APPROVAL') {
      return PreviewCommandResponse.create({ classification, targets: machines.map(targetOf) });
    }
    const [first] = machines;
    const refusal = request.selector.trim()
      ? plan.targets.length === 0
        ? refused('machine.reads_only/all')
        : undefined
      : first && changeRefusal(first, database.clock.now());
    const { categories, twoPerson, targets } = plan;
    return { classification, categories, twoPerson, targets, refusal: refusal?.phrase };
  }

  private async aimedAt(
    context: RequestContext,
    { machine: reference, selector }: PreviewCommandRequest,
  ): Promise<StoredMachine[]> {
    if (selector.trim() && reference.trim()) throw refused('request.invalid/machine_or_selector');
    if (selector.trim()) return selectMachines(this.database, context, selector);
    if (!reference.trim()) return [];
    const machine = await findMachine(this.database, context.organizationId, reference);
    const refusal = reachRefusal(machine, reference, context.reach);
    if (refusal || !machine) throw refusal;
    return [machine];
  }

  private async post(
    session: Session,
    context: RequestContext,
    requestId: string,
    { slot, ...asked }: AskedCard,
    machines: StoredMachine[],
  ): Promise<PostedCard> {
    const { organizationId, requester, askedBy, channelId, threadId, taskId } = context;
    const plan = { ...(await onMachines(session, asked, machines)), requester, askedBy, channelId, threadId, taskId };
    const texts = [asked.command, asked.guard?.check].join('\n');
    const knownMachines = await findNamedMachines(session, organizationId, context.reach, texts);
    const { approval = Approval.create(), slot: taken } = await this.approvals.createApproval(
      { requestId, plan, knownMachines, slot },
      { organizationId },
    );
    return { ...approval, isInSlot: taken === slot };
  }
}

/** The plan with its targets, and the categories that their agents have found the command to need. */
async function onMachines(
  session: Session,
  asked: Partial<Approval>,
  machines: StoredMachine[],
): Promise<Partial<Approval>> {
  const ids = machines.map(({ id }) => id);
  const { steps, apply, check } = planOf(Approval.create(asked));
  const commands = [...steps.flatMap(({ run, undo }) => [run, undo]), apply, check];
  const found: string[] = [];
  for (const text of ids.length > 0 ? commands.filter(Boolean) : [])
    found.push(...(await findCategories(session, text, ids)));
  return { ...asked, targets: machines.map(targetOf), categories: [...(asked.categories ?? []), ...found] };
}

function targetOf({ id, name, labels, facts }: StoredMachine): Target {
  return Target.create({ machineId: id, machineName: name, labels, runAs: facts.runAs });
}

function changeable(machines: StoredMachine[]): StoredMachine[] {
  return machines.filter(({ facts }) => !facts.readsOnly).sort((a, b) => Number(!a.replicaId) - Number(!b.replicaId));
}
