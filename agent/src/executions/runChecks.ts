import { pause } from '@nythronix/kit/client/running';
import { messageOf } from '@nythronix/kit/common/errors';
import type { Guard } from '@nythronix/proto/approval';
import type { GuardStep } from '@nythronix/proto/exec';
import { Output } from '../system/output.ts';
import { type Supervisors, TERMINATED_EXIT_CODE } from './supervisor.ts';

const DEFAULT_CHECK_SECS = 30;
const RETRY_INTERVAL_MS = 1000;
/** An attempt begun near the deadline still gets this long, so that the last word is not "ran out of time". */
const MIN_ATTEMPT_MS = 5000;
const KEPT_OUTPUT_BYTES = 4096;

export interface CheckTools {
  supervisors: Supervisors;
  ping: (signal: AbortSignal) => Promise<void>;
}
type Attempt = Pick<GuardStep, 'exitCode' | 'output'>;

/** The guard's check, and then its test of a new connection. Each is tried until it passes or its time is up. */
export async function runChecks(guard: Guard, tools: CheckTools, signal: AbortSignal): Promise<GuardStep[]> {
  const steps: GuardStep[] = [];
  if (guard.check && !signal.aborted) {
    const check = async (limitMs: number): Promise<Attempt> => {
      const output = new Output({ redact: true });
      const ending = await tools.supervisors.run(guard.check, { limitMs, output, signals: [signal] });
      return { exitCode: ending?.exitCode ?? TERMINATED_EXIT_CODE, output: tailOf(output) };
    };
    steps.push({ kind: 'GUARD_STEP_KIND_CHECK', ...(await retry(check, checkWindowMs(guard), signal)) });
  }
  if (guard.requireConnection && steps.every(({ passed }) => passed) && !signal.aborted) {
    const connect = (): Promise<Attempt> => tools.ping(signal).then(() => ({ exitCode: 0, output: '' }));
    steps.push({ kind: 'GUARD_STEP_KIND_CONNECTION', ...(await retry(connect, checkWindowMs(guard), signal)) });
  }
  return steps;
}

export function checkWindowMs(guard: Guard): number {
  return (guard.checkSecs || DEFAULT_CHECK_SECS) * 1000;
}

/** As much of a guard step's output as is reported. */
export function tailOf(output: Output): string {
  const { stdout, stderr } = output.end();
  return Buffer.concat([stdout, stderr]).subarray(-KEPT_OUTPUT_BYTES).toString();
}

async function retry(
  attempt: (leftMs: number) => Promise<Attempt>,
  windowMs: number,
  signal: AbortSignal,
): Promise<Omit<GuardStep, 'kind'>> {
  const deadline = performance.now() + windowMs;
  for (let attempts = 1; ; attempts++) {
    const last = await attempt(Math.max(deadline - performance.now(), MIN_ATTEMPT_MS)).catch(
      (error: unknown): Attempt => ({ exitCode: 1, output: messageOf(error) }),
    );
    const passed = last.exitCode === 0;
    const isLast = passed || performance.now() >= deadline;
    if (!isLast) await pause(RETRY_INTERVAL_MS, signal);
    if (isLast || signal.aborted) return { ...last, passed, attempts };
  }
}
