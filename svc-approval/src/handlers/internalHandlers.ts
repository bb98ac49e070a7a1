import type { Caller } from '@nythronix/kit/service/serve';
import { prepareSqlParsers } from '@nythronix/policy';
import { Approval, type ApprovalInternalServiceImplementation, type Classification } from '@nythronix/proto/approval';
import type { Cards } from '../domain/cards.ts';
import { classifyCommand } from '../domain/classifyPlan.ts';
import { previewPlan } from '../domain/completePlan.ts';
import type { Grants } from '../domain/grants.ts';
import type { Policies } from '../domain/policies.ts';
import type { PresentCards } from '../domain/presentCards.ts';
import type { Replays } from '../domain/replays.ts';
import type { TouchRules } from '../domain/touchRules.ts';
import type { Withdrawals } from '../domain/withdrawals.ts';

export function internalHandlers(
  policies: Policies,
  cards: Cards,
  grants: Grants,
  withdrawals: Withdrawals,
  touchRules: TouchRules,
  present: PresentCards,
  replays: Replays,
  restate: (organizationId: string) => Promise<void>,
): ApprovalInternalServiceImplementation<Caller> {
  return {
    async classify({ command, moreCommands, knownMachines }, { principal }) {
      const tuning = { ...(await policies.inForce(principal.organizationId)), knownMachines };
      const classifications: Classification[] = [];
      for (const text of [command, ...moreCommands]) {
        await prepareSqlParsers(text);
        classifications.push(classifyCommand(text, tuning));
      }
      return { classification: classifications[0], moreClassifications: classifications.slice(1), tuning };
    },
    async judgeHistory(pages, { principal, signal }) {
      return { replay: await replays.replay(principal.organizationId, pages, signal) };
    },
    createApproval(request, { principal }) {
      return cards.create(principal.organizationId, request);
    },
    async previewApproval({ plan = Approval.create(), knownMachines }, { principal }) {
      return { plan: previewPlan(plan, { ...(await policies.inForce(principal.organizationId)), knownMachines }) };
    },
    async outlineApprovals({ approvalIds, machineIds }, { principal }) {
      return { approvals: await cards.outline(principal.organizationId, approvalIds, machineIds) };
    },
    async redeemToken(request, { principal }) {
      return { approval: await grants.redeem(principal.organizationId, request) };
    },
    async issueGrant(request, { principal }) {
      return { token: await grants.issue(principal.organizationId, request) };
    },
    async withdrawApprovals(request, { principal }) {
      await withdrawals.withdraw(principal.organizationId, request);
      return {};
    },
    async restateCards({ renamed, renameTime }, { principal }) {
      if (renamed && renameTime) await present.noteName(principal.organizationId, renamed, renameTime);
      await restate(principal.organizationId);
      return {};
    },
    async maskText(request, { principal }) {
      await touchRules.noteMasking(principal, request);
      return withdrawals.masker().answer(principal.organizationId, request);
    },
  };
}
