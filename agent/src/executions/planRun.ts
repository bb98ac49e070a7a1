import { once } from 'node:events';
import { messageOf } from '@nythronix/kit/common/errors';
import { describeEdit } from '@nythronix/policy/fileEdit';
import { Guard } from '@nythronix/proto/approval';
import { type GuardStep, type MachinePlan, Outcome, type StepKind, StepResult } from '@nythronix/proto/exec';
import { Output } from '../system/output.ts';
import { CANCELLED_EARLY, type End } from './end.ts';
import { runChecks } from './runChecks.ts';
import type { StepEnd, StepLog } from './stepLog.ts';
import { type ChangeTools, type Controls, MAX_DELAY_MS, StepRunner } from './stepRunner.ts';

const OUTPUT_LOST = 'The agent restarted while this ran, so what it printed is lost.';

/** Something of a plan that changes the machine. */
interface Part {
  kind: StepKind;
  step: number;
  script: string;
}

/**
 * Takes a plan to its end: the steps, the apply and the check, and on a failure the way back.
 * A resumed plan takes the same path from the top, and gets from the log the ends of the parts that have run.
 */
export class PlanRun {
  readonly #plan: MachinePlan;
  readonly #log: StepLog;
  readonly #tools: ChangeTools;
  readonly #controls: Controls;
  readonly #runner: StepRunner;
  readonly #foundMs: number;
  readonly #results: StepResult[] = [];
  #lastEndMs = Infinity;
  #isOverdue = false;

  constructor(plan: MachinePlan, log: StepLog, tools: ChangeTools, controls: Controls) {
    this.#plan = plan;
    this.#log = log;
    this.#tools = tools;
    this.#controls = controls;
    this.#runner = new StepRunner(log, tools, controls);
    this.#foundMs = tools.clock.now().getTime();
  }

  /** Undefined if the agent is stopping. A step that is running then runs on, and the next start takes it up. */
  async run(): Promise<End | undefined> {
    const { cancelled, stopping } = this.#controls;
    await Promise.race([this.#forward(), once(stopping, 'abort')]);
    if (stopping.aborted) return undefined;

    const wasTurnedBack = this.#log.last('checked') !== undefined;
    const check = this.#isThrough() ? (this.#log.last('checked')?.steps ?? (await this.#check())) : [];
    if (stopping.aborted) return undefined;
    this.#noteCheck('STEP_KIND_CHECK', check);

    const hasFailed = this.#results.some(({ passed }) => !passed);
    if (hasFailed && (wasTurnedBack || !cancelled.aborted)) {
      const kept = this.#log.change.secret ? check.map((step) => ({ ...step, output: '' })) : check;
      if (!wasTurnedBack) await this.#log.append({ type: 'checked', steps: kept });
      await this.#back();
      if (!this.#isOverdue) this.#noteCheck('STEP_KIND_RECHECK', await this.#recheck());
      if (stopping.aborted) return undefined;
    }
    return this.#results.length === 0 ? CANCELLED_EARLY : { outcome: this.#outcome() };
  }

  #forwardParts(): Part[] {
    const { steps, apply } = this.#plan;
    const parts = steps.map(({ command }, index): Part => ({
      kind: 'STEP_KIND_STEP',
      step: index + 1,
      script: command,
    }));
    parts.push({ kind: 'STEP_KIND_APPLY', step: 0, script: apply });
    return parts.filter(({ script }) => script);
  }

  async #forward(): Promise<void> {
    const { cancelled, stopping } = this.#controls;
    for (const part of this.#forwardParts()) {
      if (stopping.aborted || !(await this.#once(part, [cancelled]))) return;
    }
  }

  #isThrough(): boolean {
    return this.#results.filter(({ passed }) => passed).length === this.#forwardParts().length;
  }

  /** No signal ends it, and a failed undo does not hold up the others: half a way back is the worst state to leave. */
  async #back(): Promise<void> {
    const { steps, apply } = this.#plan;
    const undos = this.#results
      .filter(({ kind, passed }) => kind === 'STEP_KIND_STEP' && passed)
      .map(({ step }): Part => ({ kind: 'STEP_KIND_UNDO', step, script: steps[step - 1]!.undo }))
      .filter(({ script }) => script)
      .reverse();
    // With nothing undone, an apply would only put the failure into effect.
    if (undos.length > 0 && apply) undos.push({ kind: 'STEP_KIND_REAPPLY', step: 0, script: apply });
    for (const part of undos) await this.#once(part, []);
  }

  /** Whether it ran and passed. */
  async #once({ kind, step, script }: Part, signals: AbortSignal[]): Promise<boolean> {
    const name = `${kind} ${step}` as const;
    let end = await this.#runner.earlierEnd(name, signals);
    if (!end) {
      this.#isOverdue ||= this.#foundMs - this.#lastEndMs - this.#plan.checkSecs * 1000 > MAX_DELAY_MS;
      if (this.#isOverdue) return false;
      const output = new Output({ redact: true });
      end = await this.#runner.start(name, script, output, signals).catch((error) => this.#noteUnstarted(name, error));
      const { stdout, stderr } = output.end();
      this.#controls.output.stdout.write(Buffer.from(stdout));
      this.#controls.output.stderr.write(Buffer.from(stderr));
    }
    if (!end) return false;
    this.#lastEndMs = end.timeMs;
    const { timedOut, durationMs } = end;
    const exitCode = end.exitUnknown ? -1 : end.exitCode;
    const passed = exitCode === 0 && !timedOut;
    const path = describeEdit(script)?.path ?? '';
    const output = end.wasAdopted ? OUTPUT_LOST : end.tail;
    const command = path ? '' : script;
    this.#results.push(
      StepResult.create({ kind, step, command, path, passed, exitCode, timedOut, durationMs, output }),
    );
    return passed;
  }

  /** A part that cannot be started has failed, and stays failed after a restart. */
  async #noteUnstarted(step: `${StepKind} ${number}`, error: unknown): Promise<StepEnd> {
    const timeMs = this.#tools.clock.now().getTime();
    const end = { exitCode: 1, timedOut: false, durationMs: 0, timeMs, tail: messageOf(error) };
    await this.#log.append({ type: 'ended', step, end });
    return end;
  }

  #check(): Promise<GuardStep[]> {
    const { cancelled, stopping } = this.#controls;
    const { check, checkSecs } = this.#plan;
    return runChecks(Guard.create({ check, checkSecs }), this.#tools, AbortSignal.any([cancelled, stopping]));
  }

  /** If the check has just failed, and nothing was undone since, it has had its say. */
  async #recheck(): Promise<GuardStep[]> {
    return this.#results.at(-1)?.kind === 'STEP_KIND_CHECK' ? [] : this.#check();
  }

  /** A check that a cancel cut short says nothing of the machine. */
  #noteCheck(kind: StepKind, [check]: GuardStep[]): void {
    const isLogged = kind === 'STEP_KIND_CHECK' && this.#log.last('checked') !== undefined;
    if (!check || (!check.passed && !isLogged && this.#controls.cancelled.aborted)) return;
    this.#results.push(StepResult.create({ ...check, kind, command: this.#plan.check }));
  }

  #outcome(): Outcome {
    const steps = this.#results;
    const failed = steps.find(({ kind, passed }) => !passed && ['STEP_KIND_STEP', 'STEP_KIND_APPLY'].includes(kind));
    const exitUnknown = failed?.exitCode === -1;
    const sinceFoundMs = this.#tools.clock.now().getTime() - this.#foundMs;
    const stepsMs = steps.reduce((sum, step) => sum + step.durationMs, 0);
    return Outcome.create({
      ...this.#controls.output.end(),
      steps,
      exitCode: failed?.exitCode,
      timedOut: failed?.timedOut,
      exitUnknown,
      cancelled: this.#controls.cancelled.aborted,
      durationMs: Math.max(sinceFoundMs, stepsMs),
      cause: this.#isOverdue ? 'plan.overdue' : exitUnknown ? 'agent.restarted' : '',
    });
  }
}
