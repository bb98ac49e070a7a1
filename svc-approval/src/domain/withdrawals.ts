import { phrase, phraseOr, SILENCE } from '@nythronix/kit/common/phrase';
import type { Database } from '@nythronix/kit/service/store/database';
import { Masker } from '@nythronix/kit/service/masker';
import { type Principal, servicePrincipal } from '@nythronix/kit/service/principal';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { WithdrawApprovalsRequest } from '@nythronix/proto/approval';
import {
  type ApprovalChange,
  type ApprovalKey,
  findLapsedCards,
  findLive,
  lockApproval,
  type StoredApproval,
  updateApproval,
} from '../store/approvals.ts';
import { markTaskEnded } from '../store/endedTasks.ts';
import { countSpentGrants } from '../store/grants.ts';
import { stateName } from './states.ts';
import { factAbout, revise } from './revisions.ts';
import { maskedTables } from '../store/maskedTables.ts';

/** The ways an approval ends with nobody's decision. */
export class Withdrawals {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  async withdraw(organizationId: string, request: WithdrawApprovalsRequest): Promise<void> {
    const { database } = this;
    if (request.taskId) await markTaskEnded(database, { organizationId, taskId: request.taskId });
    const why = phraseOr(request.reasonPhrase, request.reason);
    const affected = (await findLive(database, organizationId)).filter((approval) => isInScope(approval, request));
    await this.eachLocked(affected, async (transaction, approval) => {
      if (isLive(approval, transaction.clock.now())) await end(transaction, approval, 'APPROVAL_STATE_WITHDRAWN', why);
      // An edit came between the search and the lock.
      else if (approval.supersededById) {
        const successor = await lockApproval(transaction, { organizationId, id: approval.supersededById });
        if (isLive(successor, transaction.clock.now()))
          await end(transaction, successor, 'APPROVAL_STATE_WITHDRAWN', why);
      }
    });
  }

  /** The caller must be known to have asked for the card. Returns the id of its latest edit, or its own. */
  withdrawOwn({ organizationId, name }: Principal, id: string, reason: string): Promise<string> {
    return this.database.transaction(async (transaction) => {
      let card = await lockApproval(transaction, { organizationId, id });
      while (card.supersededById) card = await lockApproval(transaction, { organizationId, id: card.supersededById });
      if (card.state === 'APPROVAL_STATE_PENDING') {
        await end(transaction, card, 'APPROVAL_STATE_WITHDRAWN', phrase('withdrawn.by_worker', { name, reason }));
      }
      return card.id;
    });
  }

  async expireCards(): Promise<void> {
    await this.eachLocked(await findLapsedCards(this.database), async (transaction, approval) => {
      if (approval.state === 'APPROVAL_STATE_PENDING') await end(transaction, approval, 'APPROVAL_STATE_EXPIRED');
    });
  }

  /** A masked plan is not the one that was approved, so it must never run. */
  masker(): Masker {
    return new Masker(this.database, maskedTables, {
      masked: {
        async approval_approvals(transaction, organizationId, rows) {
          for (const row of rows) {
            const approval = await lockApproval(transaction, { organizationId, id: String(row['id']) });
            if (isLive(approval, transaction.clock.now()))
              await end(transaction, approval, 'APPROVAL_STATE_WITHDRAWN', phrase('withdrawn.masked'));
          }
        },
      },
    });
  }

  private async eachLocked(
    keys: ApprovalKey[],
    work: (transaction: Transaction, approval: StoredApproval) => Promise<void>,
  ): Promise<void> {
    for (const key of keys) {
      await this.database.transaction(async (transaction) => work(transaction, await lockApproval(transaction, key)));
    }
  }
}

function isLive({ state, liveUntil }: StoredApproval, now: Date): boolean {
  return (state === 'APPROVAL_STATE_PENDING' || state === 'APPROVAL_STATE_APPROVED') && liveUntil > now;
}

function isInScope({ id, plan, decisions }: StoredApproval, scope: WithdrawApprovalsRequest): boolean {
  if (scope.taskId) return plan.taskId === scope.taskId;
  if (scope.channelId) return plan.channelId === scope.channelId;
  if (!scope.actorId) return id === scope.approvalId;
  const dependsOn = [
    plan.requester?.id,
    plan.requester?.operatorId,
    ...decisions.map((decision) => decision.operatorId),
  ];
  return dependsOn.includes(scope.actorId);
}

async function end(
  transaction: Transaction,
  approval: StoredApproval,
  state: NonNullable<ApprovalChange['state']>,
  withdrawalReason = SILENCE,
): Promise<void> {
  const { organizationId } = approval;
  const liveUntil = transaction.clock.now();
  // A rollout that has changed machines was not taken back. It starts no more, and its own record says why it halted.
  if (approval.plan.rollout && (await countSpentGrants(transaction, approval.id)) > 0) {
    await updateApproval(transaction, approval.id, {
      withdrawalReason: withdrawalReason.text ? withdrawalReason : phrase('withdrawn.no_reason'),
      liveUntil,
    });
  } else await revise(transaction, approval, { state, withdrawalReason, liveUntil });
  const fact = factAbout(approval, `chat.approval.${stateName(state)}`, { reason: withdrawalReason.text });
  transaction.audit(organizationId, servicePrincipal('approval', organizationId), fact);
}
