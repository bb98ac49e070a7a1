import { createHash } from 'node:crypto';
import { stepsOn } from '@nythronix/kit/common/plans';
import type { Approval } from '@nythronix/proto/approval';

/**
 * The one byte form of what a card runs and where: JSON of lists alone, so that no order of keys can vary.
 * Two cards have the same bytes only if they do the same. docs/plans.md gives the format.
 */
export function canonicalBytes(card: Approval): Buffer {
  const { plan, guard, skillCall, rollout } = card;
  const checked = plan ?? guard;
  const form = [
    'nythronix plan 1',
    plan ? 'plan' : skillCall ? 'skill' : card.upgrade ? 'upgrade' : 'command',
    card.targets.map(({ machineId }) => [machineId, stepsOn(card, machineId).map((step) => [step.command, step.undo])]),
    plan?.apply ?? '',
    [checked?.check ?? '', checked?.checkSecs ?? 0, guard?.requireConnection ?? false],
    card.timeoutSecs,
    rollout ? [rollout.batchSize, rollout.soakSecs, rollout.deadlineSecs] : [],
    skillCall ? [skillCall.server, skillCall.tool, skillCall.argumentsJson] : [],
  ];
  return Buffer.from(JSON.stringify(form));
}

export function planSha256Of(card: Approval): string {
  return createHash('sha256').update(canonicalBytes(card)).digest('hex');
}
