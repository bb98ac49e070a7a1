import type { Execution, Outcome, Verdict } from '@nythronix/proto/exec';

/** Release 0.1.0 gave the cause of an unknown outcome only in words. */
const STORED_CAUSES: [RegExp, string][] = [
  [/ was revoked /, 'machine.revoked'],
  [/ went offline /, 'machine.offline'],
  [/ restarted\b/, 'agent.restarted'],
  [/ was cancelled /, 'exec.cancelled'],
];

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

/** For an execution that release 0.1.0 stored, with no verdict. A copy in a channel does not say who ended it. */
export function withVerdict(stored: Execution, wasCancelled = true): Execution {
  if (stored.verdict !== 'VERDICT_UNSPECIFIED') return stored;
  const cause = STORED_CAUSES.find(([wording]) => wording.test(stored.errorMessage))?.[1] ?? 'exec.no_report';
  return { ...stored, ...verdictOf({ ...stored, cause }, wasCancelled) };
}

function verdictOfOutcome(outcome: Outcome, wasCancelled: boolean): Verdict {
  const { exitCode, exitUnknown, timedOut, cancelled, guardSteps } = outcome;
  const rollback = guardSteps.find(({ kind }) => kind === 'GUARD_STEP_KIND_ROLLBACK');
  const hasFailedCheck = guardSteps.some(({ passed }) => !passed);
  if (rollback) return rollback.passed ? 'VERDICT_ROLLED_BACK' : 'VERDICT_ROLLBACK_FAILED';
  if (cancelled && wasCancelled) return 'VERDICT_CANCELLED';
  if (hasFailedCheck) return 'VERDICT_CHECK_FAILED';
  if (timedOut) return 'VERDICT_TIMED_OUT';
  if (exitCode !== 0 && !exitUnknown) return 'VERDICT_FAILED';
  if (exitUnknown) return 'VERDICT_UNKNOWN';
  return cancelled ? 'VERDICT_FAILED' : 'VERDICT_SUCCEEDED';
}
