import type { Approval, Target } from '@nythronix/proto/approval';
import type { Execution } from '@nythronix/proto/exec';
import type { Part } from '../../store/fleetRuns.ts';
import { hasEnded } from '../executions/records.ts';

export type Step = { failed: Part } | { begin: Target[] } | 'wait' | 'finish';

/** One canary, then batches. A batch begins only when all before it have succeeded. */
export function nextStep({ targets, rollout }: Approval, parts: Part[]): Step {
  const failed = parts.find((part) => hasEnded(part) && !part.succeeded);
  if (failed) return { failed };
  if (!parts.every(hasEnded)) return 'wait';
  const done = new Set(parts.map(({ machineId }) => machineId));
  const left = targets.filter(({ machineId }) => !done.has(machineId));
  return left.length === 0 ? 'finish' : { begin: left.slice(0, (parts.length > 0 && rollout?.batchSize) || 1) };
}

export function failureText({ machineName, state, outcome, errorMessage }: Execution): string {
  if (state === 'EXECUTION_STATE_REFUSED') return `It did not start on ${machineName}. ${errorMessage}`;
  if (!outcome) return `Its outcome on ${machineName} is unknown. ${errorMessage}`;
  if (outcome.cancelled) return `It was cancelled on ${machineName}.`;
  const rollback = outcome.guardSteps.find(({ kind }) => kind === 'GUARD_STEP_KIND_ROLLBACK');
  if (rollback)
    return `Its guard failed on ${machineName}, ${rollback.passed ? 'which was rolled back' : 'and so did the rollback'}.`;
  if (outcome.timedOut) return `It hit its time limit on ${machineName}.`;
  return outcome.exitCode === 0
    ? `Its check failed on ${machineName}.`
    : `It failed on ${machineName}, with exit code ${outcome.exitCode}.`;
}
