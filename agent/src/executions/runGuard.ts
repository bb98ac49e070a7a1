import { messageOf } from '@nythronix/kit/common/errors';
import { pause } from '@nythronix/kit/client/running';
import type { Guard } from '@nythronix/proto/approval';
import type { GuardStep } from '@nythronix/proto/exec';
import { Output } from '../system/output.ts';
import type { Runner } from '../system/runner.ts';
import { withTimeLimit } from './timeLimit.ts';

const DEFAULT_CHECK_SECS = 30;
const RETRY_INTERVAL_MS = 1000;
/** An attempt begun near the deadline still gets this long, so that the last word is not "ran out of time". */
const MIN_ATTEMPT_MS = 5000;
const KEPT_OUTPUT_BYTES = 4096;

interface GuardOptions {
  runner: Runner;
  ping: (signal: AbortSignal) => Promise<void>;
  /** The change's time limit, which the rollback gets too. */
  limitMs: number;
  cancelled: AbortSignal;
}
type Attempt = Pick<GuardStep, 'exitCode' | 'output'>;

/** What follows a change, whatever its exit code: the check, a new connection, and the rollback if either fails. */
export async function runGuard(guard: Guard, options: GuardOptions): Promise<GuardStep[]> {
  const { runner, ping, limitMs, cancelled } = options;
  const windowMs = (guard.checkSecs || DEFAULT_CHECK_SECS) * 1000;
  const steps: GuardStep[] = [];
  const allPassed = (): boolean => steps.every(({ passed }) => passed);

  if (guard.check && !cancelled.aborted) {
    const check = (leftMs: number): Promise<Attempt> => attemptScript(guard.check, runner, leftMs, [cancelled]);
    steps.push({ kind: 'GUARD_STEP_KIND_CHECK', ...(await retry(check, windowMs, cancelled)) });
  }
  if (guard.requireConnection && allPassed() && !cancelled.aborted) {
    const connect = (): Promise<Attempt> => ping(cancelled).then(() => ({ exitCode: 0, output: '' }), failure);
    steps.push({ kind: 'GUARD_STEP_KIND_CONNECTION', ...(await retry(connect, windowMs, cancelled)) });
  }
  if (guard.rollback && !allPassed() && !cancelled.aborted) {
    // Once begun, it is not cancelled: half a rollback is the worst state to leave.
    const attempt = await attemptScript(guard.rollback, runner, limitMs, []);
    steps.push({ kind: 'GUARD_STEP_KIND_ROLLBACK', ...attempt, passed: attempt.exitCode === 0, attempts: 1 });
  }
  return steps;
}

async function retry(
  attempt: (leftMs: number) => Promise<Attempt>,
  windowMs: number,
  cancelled: AbortSignal,
): Promise<Omit<GuardStep, 'kind'>> {
  const deadline = performance.now() + windowMs;
  for (let attempts = 1; ; attempts++) {
    const last = await attempt(Math.max(deadline - performance.now(), MIN_ATTEMPT_MS));
    const passed = last.exitCode === 0;
    const isLast = passed || performance.now() >= deadline;
    if (!isLast) await pause(RETRY_INTERVAL_MS, cancelled);
    if (isLast || cancelled.aborted) return { ...last, passed, attempts };
  }
}

async function attemptScript(script: string, runner: Runner, limitMs: number, others: AbortSignal[]): Promise<Attempt> {
  const output = new Output({ redact: true });
  try {
    const { exitCode } = await withTimeLimit(limitMs, others, (signal) => runner.runScript(script, output, signal));
    const { stdout, stderr } = output.end();
    return { exitCode, output: Buffer.concat([stdout, stderr]).subarray(-KEPT_OUTPUT_BYTES).toString() };
  } catch (error) {
    return failure(error);
  }
}

function failure(error: unknown): Attempt {
  return { exitCode: 1, output: messageOf(error) };
}
