import { revealAsText, revealProseAsText } from '@nythronix/policy/reveal';
import type { Approval, Classification } from '@nythronix/proto/approval';
import { fields, indented, oneLine, timeText, wordFor } from './text.ts';

export function stagesText({ stages }: Classification): string {
  return stages
    .map(
      (stage) =>
        `${stage.isRead ? 'read' : stage.categories.join(', ')}: ${revealAsText(stage.text)} (${stage.reason})`,
    )
    .join('\n');
}

export function actionText({ command, skillCall }: Pick<Approval, 'command' | 'skillCall'>): string {
  return revealAsText(skillCall ? `${skillCall.server} ${skillCall.tool} ${skillCall.argumentsJson}` : command);
}

/** The whole plan, never cut. The command comes last, next to the prompt, where nothing can push it off the screen. */
export function cardText(approval: Approval, approvers?: string[]): string {
  const { guard, rollout, classification, fileEdit } = approval;
  const isPending = approval.state === 'APPROVAL_STATE_PENDING';
  const decisions = approval.decisions.map(
    ({ operator, approved, comment }) =>
      `${approved ? 'approved' : 'rejected'} by ${operator?.name}${comment && `: ${comment}`}`,
  );
  const body = fields({
    Why: revealProseAsText(approval.reason),
    'Asked by': approval.requester?.name,
    Policy: classification && stagesText(classification),
    Warning: classification?.opaque ? 'It runs code that cannot be seen through, and could do anything.' : undefined,
    Categories: approval.categories.join(', ') + (approval.twoPerson ? '; takes two people who did not ask' : ''),
    'Can approve': approvers && (approvers.join(', ') || 'nobody'),
    Decisions: decisions.join('\n'),
    Withdrawn: approval.withdrawalReason,
    'Replaced by': approval.supersededById,
    'Decide by': isPending ? timeText(approval.expireTime) : undefined,
    'Time limit': `${approval.timeoutSecs} s`,
    Rollout: rollout && `one canary, then ${rollout.batchSize} at a time, within ${rollout.deadlineSecs} s`,
    'Will run on': approval.targets
      .map(({ machineName, runAs }) => oneLine(`${machineName} as ${runAs}`, 300))
      .join(', '),
    Check: guard?.check && `${revealAsText(guard.check)}\n(retried for ${guard.checkSecs} s)`,
    Rollback:
      guard?.rollback && revealAsText(guard.rollback) + (guard.requireConnection ? '\n(also if the link is lost)' : ''),
    'Command that will run': actionText(approval),
    Diff: fileEdit && revealAsText(fileEdit.diff),
  });
  return `┌ ${isPending ? 'approval needed' : wordFor(approval.state)} · ${approval.id}\n${indented(body, '│ ')}\n└`;
}
