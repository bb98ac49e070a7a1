import type { Execution, Outcome, Verdict } from '@nythronix/proto/exec';

/** The one place where a result is interpreted. `wasCancelled` says that someone asked the server to end it. */
export function verdictOf(
  { state, outcome, errorCode, cause }: Execution,
  wasCancelled: boolean,
): Pick<Execution, 'verdict' | 'cause'> {
  if (outcome) {
    // An agent also cancels its commands when it stops.
    const isCutShort = outcome.cancelled && !wasCancelled;
    return {
      verdict: verdictOfOutcome(outcome, wasCancelled),
      cause: outcome.cause || (isCutShort ? 'agent.stopped' : ''),
    };
  }
  if (state === 'EXECUTION_STATE_UNKNOWN') return { verdict: 'VERDICT_UNKNOWN', cause };
  if (state !== 'EXECUTION_STATE_REFUSED') return { verdict: 'VERDICT_UNSPECIFIED', cause: '' };
  return { verdict: errorCode === 'exec.cancelled' ? 'VERDICT_CANCELLED' : 'VERDICT_NOT_STARTED', cause: errorCode };
}

function verdictOfOutcome(outcome: Outcome, wasCancelled: boolean): Verdict {
  const { exitCode, exitUnknown, timedOut, cancelled, guardSteps } = outcome;
  const rollback = guardSteps.find(({ kind }) => kind === 'GUARD_STEP_KIND_ROLLBACK');
  const hasFailedCheck = guardSteps.some(({ passed }) => !passed);
  if (rollback) return rollback.passed ? 'VERDICT_ROLLED_BACK' : 'VERDICT_ROLLBACK_FAILED';
  if (cancelled && wasCancelled) return 'VERDICT_CANCELLED';
  if (timedOut) return 'VERDICT_TIMED_OUT';
  if (exitCode !== 0 && !exitUnknown) return 'VERDICT_FAILED';
  if (hasFailedCheck) return 'VERDICT_CHECK_FAILED';
  if (exitUnknown) return 'VERDICT_UNKNOWN';
  return cancelled ? 'VERDICT_FAILED' : 'VERDICT_SUCCEEDED';
}
