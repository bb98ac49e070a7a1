import { forbidden, invalid } from '@nythronix/kit/common/errors';
import { policyReason } from '@nythronix/kit/common/policyReason';
import { CATEGORIES } from '@nythronix/policy';
import { describeEdit } from '@nythronix/policy/fileEdit';
import { MASK_PATTERN } from '@nythronix/policy/redaction/mask';
import { runAsOf } from '@nythronix/policy/runAs';
import type { Approval, Classification, Guard, PolicyTuning, RolloutPlan, Target } from '@nythronix/proto/approval';
import { classifyCommand, classifyPlan, takesTwoPeople } from './classifyPlan.ts';

const DEFAULT_TIMEOUT_SECS = 600;
const DEFAULT_CHECK_SECS = 30;
const DEFAULT_ROLLOUT_DEADLINE_SECS = 3600;

/** Fills in every default and all that the server derives, so that the card shows the whole plan. */
export function completePlan(asked: Approval, tuning: PolicyTuning): Approval {
  if (!asked.skillCall && asked.command.trim() === '') throw invalid('request.invalid/no_command');
  const guarded = { ...asked, guard: completeGuard(asked.guard) };
  const classification = classifyPlan(guarded, tuning);
  if (classification.verdict === 'VERDICT_DENIED') throw forbidden('policy.denied', policyReason(classification));
  refuseMasks(guarded);
  return derivePlan(guarded, classification, tuning);
}

/** What the card of a lone command would say. A denial is told, not thrown. */
export function previewPlan(asked: Approval, tuning: PolicyTuning): Approval {
  const classification = classifyCommand(asked.command, tuning);
  if (classification.verdict === 'VERDICT_DENIED') return { ...asked, classification };
  return derivePlan(asked, classification, tuning);
}

function derivePlan(asked: Approval, classification: Classification, tuning: PolicyTuning): Approval {
  const categories = CATEGORIES.filter((name) => [...classification.categories, ...asked.categories].includes(name));
  const plan: Approval = {
    ...asked,
    targets: completeTargets(asked),
    classification,
    fileEdit: describeEdit(asked.command),
    categories: categories.length > 0 ? categories : ['other'],
    timeoutSecs: asked.timeoutSecs || DEFAULT_TIMEOUT_SECS,
    rollout: asked.selector || asked.rollout ? completeRollout(asked) : undefined,
  };
  return { ...plan, twoPerson: takesTwoPeople(plan, tuning) };
}

/** A model that copies redacted output into a file would overwrite the real secret with its mask. */
function refuseMasks({ command, guard }: Approval): void {
  const mask = MASK_PATTERN.exec([command, guard?.check, guard?.rollback].join('\n'))?.[0];
  if (!mask) return;
  throw invalid('command.holds_mask', { mask });
}

function completeGuard(guard: Guard | undefined): Guard | undefined {
  const [hasCheck, hasRollback] = [Boolean(guard?.check.trim()), Boolean(guard?.rollback.trim())];
  if (!guard || !(hasCheck || hasRollback || guard.requireConnection)) return undefined;
  if (guard.requireConnection && !hasRollback) {
    throw invalid('request.invalid/guard_connection');
  }
  if (hasRollback && !hasCheck && !guard.requireConnection) {
    throw invalid('request.invalid/guard_rollback');
  }
  return {
    check: hasCheck ? guard.check : '',
    rollback: hasRollback ? guard.rollback : '',
    checkSecs: guard.checkSecs || DEFAULT_CHECK_SECS,
    requireConnection: guard.requireConnection,
  };
}

/** The check and the rollback run on the same approval, so their sudo counts too. */
function completeTargets({ targets, command, guard }: Approval): Target[] {
  const sudoUsers = [command, guard?.check, guard?.rollback].map((text) => text && runAsOf(text, '')).filter(Boolean);
  const sudoUser = sudoUsers.includes('root') ? 'root' : sudoUsers[0];
  return targets.map((target) => {
    const agentUser = target.agentUser || target.runAs;
    return { ...target, agentUser, runAs: agentUser === 'root' ? agentUser : (sudoUser ?? agentUser) };
  });
}

function completeRollout({ rollout, targets }: Approval): RolloutPlan {
  return {
    batchSize: rollout?.batchSize || Math.ceil(targets.length / 10),
    soakSecs: rollout?.soakSecs ?? 0,
    deadlineSecs: rollout?.deadlineSecs || DEFAULT_ROLLOUT_DEADLINE_SECS,
  };
}
