import { messageOf } from '@nythronix/kit/common/errors';
import { phrase } from '@nythronix/kit/common/phrase';
import { unwrittenCause } from '@nythronix/policy/fileEdit';
import type { Guard } from '@nythronix/proto/approval';
import { type GuardStep, Outcome } from '@nythronix/proto/exec';
import { Output } from '../system/output.ts';
import { CANCELLED_EARLY, type End, LOST, refusal } from './end.ts';
import { checkWindowMs, runChecks, tailOf } from './runChecks.ts';
import type { StepEnd, StepLog } from './stepLog.ts';
import { type ChangeTools, type Controls, MAX_DELAY_MS, StepRunner } from './stepRunner.ts';

const NEVER_STARTED = phrase('agent.never_started');
const OUTPUT_LOST = 'The agent restarted while this ran, so what it printed is lost.';
const ROLLBACK_INTERRUPTED =
  'The machine went down during the rollback. It may be half done, and was not started again.';

/**
 * Takes a single approved command to its end: the command, the checks, and the rollback if they fail.
 * A new change and a resumed one take the same path, since a step that the log knows is not started again.
 */
export class ChangeRun {
  readonly #log: StepLog;
  readonly #tools: ChangeTools;
  readonly #controls: Controls;
  readonly #runner: StepRunner;
  readonly #isResumed: boolean;

  constructor(log: StepLog, tools: ChangeTools, controls: Controls) {
    this.#log = log;
    this.#tools = tools;
    this.#controls = controls;
    this.#runner = new StepRunner(log, tools, controls);
    this.#isResumed = log.hasStarted;
  }

  /** Undefined if the agent is stopping, and its next start must finish the guard. */
  async run(): Promise<End | undefined> {
    const { command, guard, secret } = this.#log.change;
    const { output, cancelled, stopping } = this.#controls;
    const { clock } = this.#tools;
    const foundMs = clock.now().getTime();

    const end = this.#isResumed
      ? await this.#runner.earlierEnd('command', [cancelled, stopping])
      : await this.#runner.start('command', command, output, [cancelled, stopping]);
    if (!end) return cancelled.aborted ? CANCELLED_EARLY : refusal('machine.agent_stopped', NEVER_STARTED);
    if (end.exitUnknown && !guard) return LOST;

    const { exitCode, timedOut, exitUnknown, endedBy } = end;
    const printed = this.#isResumed ? await this.#log.loadOutput() : output.end();
    const outcome = Outcome.create({ ...printed, exitCode, timedOut, exitUnknown, durationMs: end.durationMs });
    const unwritten = unwrittenCause(command, outcome);
    const interruption = endedBy === 'stop' ? 'agent.stopped' : end.wasAdopted ? 'agent.restarted' : '';
    if (!guard || unwritten) {
      return { outcome: { ...outcome, cancelled: endedBy !== undefined, cause: unwritten ?? interruption } };
    }

    if (!this.#isResumed && !secret && outcome.outputBytes > 0) await this.#log.saveOutput(outcome);
    const isOverdue = this.#isResumed && foundMs - end.timeMs - checkWindowMs(guard) > MAX_DELAY_MS;
    const guarded = await this.#guard(guard, isOverdue);
    if (!guarded) return undefined;
    const guardMs = Math.max(0, clock.now().getTime() - end.timeMs);
    return {
      outcome: {
        ...outcome,
        cancelled: endedBy !== undefined || cancelled.aborted,
        // The field holds 32 bits, and a machine can be away for months.
        durationMs: Math.min(end.durationMs + guardMs, 2 ** 32 - 1),
        guardSteps: guarded.steps,
        cause: guarded.cause ?? interruption,
      },
    };
  }

  async #guard(guard: Guard, isOverdue: boolean): Promise<{ steps: GuardStep[]; cause?: string } | undefined> {
    const { cancelled, stopping } = this.#controls;
    const earlier = await this.#runner.earlierEnd('rollback', []);
    if (earlier) {
      const rollback = rollbackStep(earlier, earlier.exitUnknown ? ROLLBACK_INTERRUPTED : OUTPUT_LOST);
      const steps = [...(this.#log.last('checked')?.steps ?? []), rollback];
      return { steps, cause: earlier.exitUnknown ? 'rollback.interrupted' : undefined };
    }

    const steps = await runChecks(guard, this.#tools, AbortSignal.any([cancelled, stopping]));
    if (cancelled.aborted) return { steps };
    if (stopping.aborted) return undefined;
    if (!guard.rollback || steps.every(({ passed }) => passed)) return { steps };
    if (isOverdue) return { steps, cause: 'rollback.overdue' };

    const kept = this.#log.change.secret ? steps.map((step) => ({ ...step, output: '' })) : steps;
    await this.#log.append({ type: 'checked', steps: kept });
    const output = new Output({ redact: true });
    // No signal ends it: half a rollback is the worst state to leave.
    const rollback = await this.#runner.start('rollback', guard.rollback, output, []).then(
      (end) => rollbackStep(end!, tailOf(output)),
      (error: unknown) => rollbackStep({ exitCode: 1 }, messageOf(error)),
    );
    return { steps: [...steps, rollback] };
  }
}

function rollbackStep({ exitCode, exitUnknown }: Pick<StepEnd, 'exitCode' | 'exitUnknown'>, output: string): GuardStep {
  const code = exitUnknown ? -1 : exitCode;
  return { kind: 'GUARD_STEP_KIND_ROLLBACK', exitCode: code, passed: code === 0, output, attempts: 1 };
}
