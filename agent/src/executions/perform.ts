import { messageOf } from '@nythronix/kit/common/errors';
import type { GuardStep, Start } from '@nythronix/proto/exec';
import type { Confiner } from '../confinement/confiner.ts';
import type { Output } from '../system/output.ts';
import type { Runner } from '../system/runner.ts';
import { type End, refusal } from './end.ts';
import { runGuard } from './runGuard.ts';
import { NotARead, runRead } from './runRead.ts';
import { withTimeLimit } from './timeLimit.ts';

const DEFAULT_TIMEOUT_SECS = 60;

/** Runs what a Start asks for, if this machine allows it. It never rejects. */
export type Perform = (start: Start, output: Output, cancelled: AbortSignal) => Promise<End>;

interface Machine {
  runner: Runner;
  confiner: Confiner;
  readsOnly: boolean;
  protectedPaths: string[];
  ping: (signal: AbortSignal) => Promise<void>;
}

export function createPerformer(machine: Machine): Perform {
  const readsOnlyRefusal = (why: string): End =>
    refusal('machine.reads_only', `This machine's owner allows only the built-in reads. ${why}`);

  return async (start, output, cancelled) => {
    if (start.approved && machine.readsOnly) return readsOnlyRefusal('No approval can change that.');
    try {
      return await run(start, output, cancelled, machine);
    } catch (error) {
      if (!(error instanceof NotARead)) {
        return refusal('machine.cannot_run', `The agent could not start the command: ${messageOf(error)}`);
      }
      if (machine.readsOnly) return readsOnlyRefusal(error.message);
      return refusal('approval.required', error.message, error.categories);
    }
  };
}

async function run(start: Start, output: Output, cancelled: AbortSignal, machine: Machine): Promise<End> {
  const { runner, confiner, readsOnly, protectedPaths, ping } = machine;
  const { command, approved, guard, tuning } = start;
  const limitMs = (start.timeoutSecs || DEFAULT_TIMEOUT_SECS) * 1000;
  const startedAt = performance.now();

  // A reads-only machine takes from the server what tightens the policy, and nothing that loosens it.
  const ownTuning = {
    ...(readsOnly ? { deniedCommands: tuning?.deniedCommands } : tuning),
    secretPaths: [...(tuning?.secretPaths ?? []), ...protectedPaths],
  };
  let cause = '';
  const ending = approved
    ? await withTimeLimit(limitMs, [cancelled], (signal) => runner.runScript(command, output, signal))
    : await withTimeLimit(limitMs, [cancelled, output.overflowed], async (limit) => {
        const read = await confiner.run(output, limit, (runner, signal) =>
          runRead(command, { tuning: ownTuning, runner, output, signal }),
        );
        cause = read.cause ?? '';
        return read.exitCode;
      });
  const printed = output.end();
  const guardSteps: GuardStep[] = approved && guard ? await runGuard(guard, { runner, ping, limitMs, cancelled }) : [];
  const durationMs = Math.round(performance.now() - startedAt);
  return {
    outcome: {
      ...ending,
      ...printed,
      cancelled: cancelled.aborted,
      durationMs,
      guardSteps,
      cause,
      exitUnknown: false,
    },
  };
}
