import type { Clock } from '@nythronix/kit/common/clock';
import { messageOf } from '@nythronix/kit/common/errors';
import { phrase } from '@nythronix/kit/common/phrase';
import { unwrittenCause } from '@nythronix/policy/fileEdit';
import type { Guard } from '@nythronix/proto/approval';
import { type GuardStep, Outcome } from '@nythronix/proto/exec';
import { Output } from '../system/output.ts';
import { CANCELLED_EARLY, type End, LOST, refusal } from './end.ts';
import { type CheckTools, checkWindowMs, runChecks, tailOf } from './runChecks.ts';
import type { StepEnd, StepLog, StepName } from './stepLog.ts';
import { limitMsOf } from './timeLimit.ts';

/** Past this, people may have built on the change, so they are asked before it is rolled back. */
const MAX_ROLLBACK_DELAY_MS = 60 * 60 * 1000;
const NEVER_STARTED = phrase('agent.never_started');
const OUTPUT_LOST = 'The agent restarted while this ran, so what it printed is lost.';
const ROLLBACK_INTERRUPTED =
  'The machine went down during the rollback. It may be half done, and was not started again.';

export interface ChangeTools extends CheckTools {
  clock: Clock;
}

export interface Controls {
  output: Output;
  /** A person cancelled the execution. */
  cancelled: AbortSignal;
  /** The agent is stopping. */
  stopping: AbortSignal;
}

/**
 * Takes an approved change to its end: the command, the checks, and the rollback if they fail.
 * A new change and a resumed one take the same path, since a step that the log knows is not started again.
 */
export class ChangeRun {
  readonly #log: StepLog;
  readonly #tools: ChangeTools;
  readonly #controls: Controls;
  readonly #isResumed: boolean;

  constructor(log: StepLog, tools: ChangeTools, controls: Controls) {
    this.#log = log;
    this.#tools = tools;
    this.#controls = controls;
    this.#isResumed = log.last('started', 'command') !== undefined;
  }

  /** Undefined if the agent is stopping, and its next start must finish the guard. */
  async run(): Promise<End | undefined> {
    const { command, guard, secret } = this.#log.change;
    const { output, cancelled, stopping } = this.#controls;
    const { clock } = this.#tools;
    const foundMs = clock.now().getTime();

    const end = this.#isResumed
      ? await this.#earlierEnd('command', [cancelled, stopping])
      : await this.#start('command', command, output, [cancelled, stopping]);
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
    const isOverdue = this.#isResumed && foundMs - end.timeMs - checkWindowMs(guard) > MAX_ROLLBACK_DELAY_MS;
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
    const earlier = await this.#earlierEnd('rollback', []);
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
    const rollback = await this.#start('rollback', guard.rollback, output, []).then(
      (end) => rollbackStep(end!, tailOf(output)),
      (error: unknown) => rollbackStep({ exitCode: 1 }, messageOf(error)),
    );
    return { steps: [...steps, rollback] };
  }

  /** Undefined if one of the signals came first. */
  async #start(step: StepName, script: string, output: Output, signals: AbortSignal[]): Promise<StepEnd | undefined> {
    const { supervisors, clock } = this.#tools;
    const startedAt = performance.now();
    const ending = await supervisors.run(script, {
      limitMs: limitMsOf(this.#log.change),
      output,
      signals,
      statusPath: this.#log.statusPath,
      beforeStart: (supervisor) =>
        this.#log.append({ type: 'started', step, supervisor, timeMs: clock.now().getTime() }),
    });
    if (!ending) return undefined;
    const durationMs = Math.round(performance.now() - startedAt);
    const endedBy = signals.length > 0 ? this.#interrupter() : undefined;
    return this.#recordEnd(step, { ...ending, durationMs, timeMs: clock.now().getTime(), endedBy });
  }

  /** How a step that an earlier run of the agent started has ended, once it has. Undefined if it never started. */
  async #earlierEnd(step: StepName, signals: AbortSignal[]): Promise<StepEnd | undefined> {
    const [started, ended] = [this.#log.last('started', step), this.#log.last('ended', step)];
    if (ended || !started) return ended?.end;

    const readStatus = (): Promise<string> => this.#log.readStatus();
    const adoption = await this.#tools.supervisors.adopt(started.supervisor, readStatus, AbortSignal.any(signals));
    if (adoption === 'unstarted') return undefined;
    const end = adoption === 'unknown' ? { exitCode: 0, timedOut: false, durationMs: 0, exitUnknown: true } : adoption;
    const endedBy = signals.length > 0 ? this.#interrupter() : undefined;
    return this.#recordEnd(step, { ...end, timeMs: started.timeMs + end.durationMs, endedBy, wasAdopted: true });
  }

  async #recordEnd(step: StepName, end: StepEnd): Promise<StepEnd> {
    await this.#log.append({ type: 'ended', step, end });
    return end;
  }

  #interrupter(): StepEnd['endedBy'] {
    const { cancelled, stopping } = this.#controls;
    if (cancelled.aborted) return 'cancel';
    return stopping.aborted ? 'stop' : undefined;
  }
}

function rollbackStep({ exitCode, exitUnknown }: Pick<StepEnd, 'exitCode' | 'exitUnknown'>, output: string): GuardStep {
  const code = exitUnknown ? -1 : exitCode;
  return { kind: 'GUARD_STEP_KIND_ROLLBACK', exitCode: code, passed: code === 0, output, attempts: 1 };
}
