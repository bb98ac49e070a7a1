import { hasCode, refused } from '@nythronix/kit/common/errors';
import { Approval } from '@nythronix/proto/approval';
import type { RequestApprovalRequest } from '@nythronix/proto/exec';
import { holdsMask } from '../secrets.ts';
import type { ToolContext } from './tool.ts';

export type Plan = Partial<Omit<RequestApprovalRequest, 'requestId' | 'taskId' | 'channelId'>>;

/** Posts a card, and records it so that no other process posts a second. Returns its id. */
export async function postCard(plan: Plan, context: ToolContext): Promise<string> {
  const { plane, caller, taskId } = context;
  const texts = [plan.command, plan.guard?.check, plan.guard?.rollback, plan.skillCall?.argumentsJson];
  if (texts.some((text) => text && holdsMask(text))) {
    throw refused(
      'tool.holds_mask',
      'This holds a redaction mask, which would be written in place of the real value. Leave that value untouched.',
    );
  }
  const request = { ...plan, taskId, requestId: context.requestId('card') };
  const { approval = Approval.create() } = await caller.call(plane.exec.requestApproval, request);
  await context.noteCard(approval.id);
  return approval.id;
}

/** Waits for as long as it takes, following the card through any edits. */
export async function awaitDecision(approvalId: string, context: ToolContext): Promise<Approval> {
  const decided = await context.caller.watch(context.plane.approvals.watchApproval, { approvalId }, ({ approval }) =>
    approval?.state === 'APPROVAL_STATE_PENDING' ? undefined : approval,
  );
  return decided.supersededById ? awaitDecision(decided.supersededById, context) : decided;
}

/** What the model is told of a decision, ahead of any result. */
export function describeDecision(approval: Approval): string {
  const comments = approval.decisions
    .filter(({ comment }) => comment)
    .map(({ operator, comment }) => ` ${operator?.name} commented: ${comment}`)
    .join('');
  switch (approval.state) {
    case 'APPROVAL_STATE_APPROVED':
      return approval.supersedesId
        ? `A person edited the command, and this was approved instead: ${approval.command}\n${comments}\n`
        : `Approved.${comments}\n`;
    case 'APPROVAL_STATE_REJECTED':
      return `A person rejected this, and nothing ran.${comments}`;
    case 'APPROVAL_STATE_EXPIRED':
      return 'Nobody answered the card in time, and nothing ran.';
    default:
      return `The card was withdrawn. ${approval.withdrawalReason}`;
  }
}

/**
 * Presents an approval's token. If it can no longer be had, an earlier process may have spent it;
 * the same request then gets that first execution back with no token.
 */
export async function withToken<Result>(
  approvalId: string,
  { plane, caller }: ToolContext,
  present: (token: string) => Promise<Result>,
): Promise<Result> {
  let token: string;
  try {
    ({ token } = await caller.call(plane.approvals.getToken, { approvalId }));
  } catch (tokenError) {
    if (!hasCode(tokenError, 'approval.used', 'approval.expired')) throw tokenError;
    return present('').catch((error: unknown) =>
      Promise.reject(hasCode(error, 'approval.required') ? tokenError : error),
    );
  }
  return present(token);
}
