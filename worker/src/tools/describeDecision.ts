import type { Approval } from '@nythronix/proto/approval';

/** What the model is told of a decision, ahead of any result. */
export function describeDecision(approval: Approval): string {
  const comments = approval.decisions
    .filter(({ comment }) => comment)
    .map(({ operator, comment }) => ` ${operator?.name} commented: ${comment}`)
    .join('');
  switch (approval.state) {
    case 'APPROVAL_STATE_APPROVED':
      return approval.supersedesId
        ? `${describeEdit(approval)}\n${comments}\n`
        : `Approved.${comments}\n${leftOff(approval)}`;
    case 'APPROVAL_STATE_REJECTED':
      return `A person rejected this, and nothing ran.${comments}`;
    case 'APPROVAL_STATE_EXPIRED':
      return 'Nobody answered the card in time, and nothing ran.';
    default:
      return `The card was withdrawn. ${approval.withdrawalReason}`;
  }
}

/** The rollout's own count leaves these machines out. */
function leftOff({ diffGroups }: Approval): string {
  return diffGroups
    .map(({ problem, machineNames }) => (problem ? `NOT changed on ${machineNames.join(', ')}: ${problem.text}\n` : ''))
    .join('');
}

function describeEdit({ editedBy, command, reason, guard }: Approval): string {
  return [
    `${editedBy?.name ?? 'A person'} edited the card, and this was approved instead: ${command}`,
    `Its reason: ${reason}`,
    `Its check: ${guard?.check || 'none'}`,
    `Its rollback: ${guard?.rollback || 'none'}`,
  ].join('\n');
}
