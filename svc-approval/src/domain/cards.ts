import { whyLacksCategories } from '@nythronix/kit/common/approvers';
import { addMs } from '@nythronix/kit/common/clock';
import { invalid, refused, requestIdReused } from '@nythronix/kit/common/errors';
import { digestOf, newId, requestKeyOf } from '@nythronix/kit/client/ids';
import { headAndTail } from '@nythronix/kit/common/headAndTail';
import { SILENCE } from '@nythronix/kit/common/phrase';
import { type Page, readPage } from '@nythronix/kit/service/paging';
import type { Platform } from '@nythronix/kit/service/platform';
import { actorOf, type Principal, seesAll } from '@nythronix/kit/service/principal';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import {
  Approval,
  type CreateApprovalRequest,
  type CreateApprovalResponse,
  type EditApprovalRequest,
  Guard,
  type ListApprovalsRequest,
  type PolicyTuning,
} from '@nythronix/proto/approval';
import { Actor } from '@nythronix/proto/common';
import {
  approvalNotFound,
  findApprovals,
  findByRequest,
  findInSlot,
  getApproval,
  insertApproval,
  listApprovals,
  lockApproval,
  type StoredApproval,
} from '../store/approvals.ts';
import { hasTaskEnded } from '../store/endedTasks.ts';
import { readTouchRule } from '../store/touchRules.ts';
import { completePlan } from './completePlan.ts';
import { withOtherCards } from './otherCards.ts';
import type { Policies } from './policies.ts';
import { announce, approvalOf, factAbout, revise } from './revisions.ts';
import { whyNotPending } from './states.ts';
import { takesTouch } from './takesTouch.ts';
import { whyCabinetOnly } from './whyCabinetOnly.ts';

const OUTLINE_DIFF_BYTES = 8192;

interface CardRequest {
  organizationId: string;
  requestKey: string;
  requestHash: string;
  slot: string | null;
  tuning: PolicyTuning;
}

/** Posting cards, and reading them. */
export class Cards {
  private readonly platform: Platform;
  private readonly policies: Policies;
  private readonly cardTtlMs: number;

  constructor(platform: Platform, policies: Policies, cardTtlMs: number) {
    this.platform = platform;
    this.policies = policies;
    this.cardTtlMs = cardTtlMs;
  }

  async create(organizationId: string, creation: CreateApprovalRequest): Promise<CreateApprovalResponse> {
    const { requestId, plan: asked = Approval.create(), knownMachines, slot } = creation;
    const { requester = Actor.create(), taskId } = asked;
    // A selector can match other machines by the time of a repeat, and more people can have steered.
    const where = asked.selector || asked.targets.map((target) => target.machineId);
    const request: CardRequest = {
      organizationId,
      requestKey: requestKeyOf({ organizationId, id: requester.id }, requestId),
      requestHash: digestOf(
        asked.command,
        asked.guard,
        asked.skillCall,
        asked.timeoutSecs,
        where,
        asked.channelId,
        taskId,
        ...(asked.plan ? [asked.plan, asked.undoOfId] : []),
      ),
      slot: slot || null,
      tuning: { ...(await this.policies.inForce(organizationId)), knownMachines },
    };
    const stored = await this.once(request, async (transaction) => {
      if (taskId && (await hasTaskEnded(transaction, { organizationId, taskId }))) {
        throw refused('task.not_live/no_card');
      }
      const card = await this.post(transaction, request, asked);
      transaction.audit(
        organizationId,
        requester,
        factAbout(card, 'chat.approval.requested', { reason: asked.reason }),
      );
      return card;
    });
    return { approval: approvalOf(stored), slot: stored.slot ?? '' };
  }

  async edit(editor: Principal, edit: EditApprovalRequest): Promise<Approval> {
    const { requestId, approvalId, command, reason, check, rollback } = edit;
    if (reason?.trim() === '') throw invalid('request.invalid/empty_reason');
    const { organizationId } = editor;
    const request: CardRequest = {
      organizationId,
      requestKey: requestKeyOf(editor, requestId),
      requestHash: digestOf(approvalId, command, { reason, check, rollback }),
      slot: null,
      tuning: await this.policies.inForce(organizationId),
    };
    const edited = await this.once(request, async (transaction) => {
      const old = await lockApproval(transaction, { organizationId, id: approvalId });
      const { plan } = old;
      const refusal = whyNotPending(old, transaction.clock.now()) ?? whyLacksCategories(editor, plan.categories);
      if (refusal) throw refusal;
      if (plan.skillCall) throw refused('approval.not_editable');
      if (plan.upgrade) throw refused('approval.not_editable/upgrade');
      if (plan.plan) throw refused('approval.not_editable/plan');

      const card = await this.post(transaction, request, {
        ...plan,
        command,
        reason: reason ?? plan.reason,
        guard: editedGuard(plan.guard, edit),
        editedBy: actorOf(editor),
        // Only the machine could see that the old command reaches a secret, and the new one may too.
        categories: plan.categories.filter(
          (category) => category === 'secret' && !plan.classification?.categories.includes(category),
        ),
        askedBy: [...plan.askedBy.filter((actor) => actor.id !== editor.id), actorOf(editor)],
        supersedesId: old.id,
      });
      await revise(transaction, old, {
        state: 'APPROVAL_STATE_SUPERSEDED',
        supersededById: card.id,
        liveUntil: transaction.clock.now(),
      });
      const details = {
        supersedes_id: old.id,
        reason: card.plan.reason,
        previous_command: plan.command,
        previous_reason: plan.reason,
        previous_check: plan.guard?.check,
        previous_rollback: plan.guard?.rollback,
      };
      transaction.audit(organizationId, editor, factAbout(card, 'chat.approval.edited', details));
      return card;
    });
    return approvalOf(edited);
  }

  async get(reader: Principal, id: string): Promise<Approval> {
    return this.describe(await this.read(reader, id));
  }

  async describe(stored: StoredApproval): Promise<Approval> {
    return (await withOtherCards(this.platform.database, stored.organizationId, [approvalOf(stored)]))[0]!;
  }

  private async read(reader: Principal, id: string): Promise<StoredApproval> {
    const stored = await getApproval(this.platform.database, { organizationId: reader.organizationId, id });
    if (!seesAll(reader) && stored.plan.requester?.id !== reader.id) throw approvalNotFound();
    return stored;
  }

  async outline(organizationId: string, ids: string[], machineIds: string[]): Promise<Approval[]> {
    return (await findApprovals(this.platform.database, organizationId, ids)).map((stored) => {
      const { id, decisions, fileEdit, targets, diffGroups } = approvalOf(stored);
      const asked = targets.filter(({ machineId }) => machineIds.includes(machineId));
      return Approval.create({
        id,
        decisions: decisions.map((decision) => ({ ...decision, comment: '', touch: undefined })),
        fileEdit: fileEdit && { ...fileEdit, diff: headAndTail(fileEdit.diff, OUTLINE_DIFF_BYTES) },
        targets: diffGroups.length > 0 ? asked.map(({ machineId, machineName }) => ({ machineId, machineName })) : [],
        diffGroups: diffGroups.flatMap(({ machineNames, diffs }) => {
          const names = asked.map(({ machineName }) => machineName).filter((name) => machineNames.includes(name));
          const maxBytes = Math.floor(OUTLINE_DIFF_BYTES / diffs.length);
          const short = diffs.map((step) => ({ ...step, diff: headAndTail(step.diff, maxBytes) }));
          return names.length > 0 ? { machineNames: names, diffs: short } : [];
        }),
      });
    });
  }

  async *watch(reader: Principal, id: string, signal: AbortSignal): AsyncGenerator<StoredApproval> {
    let revision = 0;
    for await (const _ of this.platform.wakeups.watch([id], signal)) {
      const approval = await this.read(reader, id);
      if (approval.revision > revision) yield approval;
      if (approval.state !== 'APPROVAL_STATE_PENDING') return;
      revision = approval.revision;
    }
  }

  list(organizationId: string, request: ListApprovalsRequest): Promise<Page<Approval>> {
    const { database } = this.platform;
    const state = request.state === 'APPROVAL_STATE_UNSPECIFIED' ? undefined : request.state;
    return readPage<Approval>(request, {
      read: async (beforeId, limit) => {
        const found = await listApprovals(database, {
          organizationId,
          state,
          channelId: request.channelId,
          beforeId,
          limit,
        });
        return withOtherCards(database, organizationId, found.map(approvalOf));
      },
      cursorOf: (approval) => approval.id,
      bytesOf: (approval) => Approval.encode(approval).finish().length,
    });
  }

  private once(
    request: CardRequest,
    post: (transaction: Transaction) => Promise<StoredApproval>,
  ): Promise<StoredApproval> {
    return this.platform.database.transaction(async (transaction) => {
      const occupant = request.slot && (await findInSlot(transaction, request.organizationId, request.slot));
      if (occupant) return occupant;
      const earlier = await findByRequest(transaction, request.requestKey);
      if (earlier && earlier.requestHash !== request.requestHash) throw requestIdReused();
      return earlier ?? post(transaction);
    });
  }

  private async post(transaction: Transaction, request: CardRequest, asked: Approval): Promise<StoredApproval> {
    const { tuning, ...keys } = request;
    const createTime = transaction.clock.now();
    const expireTime = addMs(createTime, this.cardTtlMs);
    const plan: Approval = { ...completePlan(asked, tuning), id: newId(), createTime, expireTime };
    plan.touchRequired = takesTouch(plan, await readTouchRule(transaction, request.organizationId));
    plan.decidableInMessenger = !whyCabinetOnly(plan, tuning);
    const card: StoredApproval = {
      ...keys,
      id: plan.id,
      plan,
      planHash: digestOf(plan),
      channelId: plan.channelId,
      taskId: plan.taskId,
      state: 'APPROVAL_STATE_PENDING',
      revision: 1,
      twoPerson: plan.twoPerson,
      approveTime: null,
      liveUntil: expireTime,
      supersededById: '',
      withdrawalReason: SILENCE,
      restated: null,
      decisions: [],
    };
    await insertApproval(transaction, card);
    // The warning is for those who hear of the card now, and is not stored.
    const { otherCards } = (await withOtherCards(transaction, request.organizationId, [approvalOf(card)]))[0]!;
    const warned = { ...card, plan: { ...plan, otherCards } };
    announce(transaction, warned);
    return warned;
  }
}

/** The test of the connection only decides whether to roll back, so it goes with the rollback. */
function editedGuard(old = Guard.create(), { check = old.check, rollback = old.rollback }: EditApprovalRequest): Guard {
  return { ...old, check, rollback, requireConnection: old.requireConnection && rollback.trim() !== '' };
}
