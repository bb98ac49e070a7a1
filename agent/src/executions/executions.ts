import type { Logger } from '@nythronix/kit/client/log';
import { phrase } from '@nythronix/kit/common/phrase';
import { withStepOutput } from '@nythronix/kit/common/plans';
import { type ConnectRequest, Outcome, type PlanProgress, type Result, type Start } from '@nythronix/proto/exec';
import { Output } from '../system/output.ts';
import { CANCELLED_EARLY, type End, refusal } from './end.ts';
import type { Journal } from './journal.ts';
import type { Performer } from './perform.ts';
import { resultMessages } from './resultMessages.ts';
import type { StepLog, StepLogs } from './stepLog.ts';
import type { Controls } from './stepRunner.ts';

export const MAX_RUNNING = 64;
const MAX_REMEMBERED_IDS = 4096;

interface Execution {
  cancelling?: AbortController;
  stopping?: AbortController;
  liveOutput?: Output;
  progress?: PlanProgress;
  isProgressSent?: boolean;
  result?: Result;
  isResultSent?: boolean;
}

interface Dependencies {
  performer: Performer;
  journal: Journal;
  stepLogs: StepLogs;
  log: Logger;
}

/** Every execution from its Start to the acknowledgement of its result. They belong to the agent, not to a link. */
export class Executions {
  readonly #dependencies: Dependencies;
  readonly #open = new Map<string, Execution>();
  readonly #acknowledgedIds = new Set<string>();
  /** The step logs that keep a result until it is acknowledged. */
  readonly #keepers = new Map<string, StepLog>();
  readonly #running = new Set<Promise<void>>();
  /** What is left of the result that is being sent. */
  #unsent: ConnectRequest[] = [];
  #onReport = (): void => undefined;
  #isStopping = false;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
    for (const result of dependencies.journal.takeRecovered()) this.#open.set(result.executionId, { result });
    for (const steps of dependencies.stepLogs.recovered.splice(0)) {
      const id = steps.change.executionId;
      const hasNoResult = this.#open.get(id)?.result?.lost !== undefined;
      const { keptResult } = steps;
      if (hasNoResult && keptResult) {
        this.#open.set(id, { result: keptResult });
        this.#keepers.set(id, steps);
      } else if (hasNoResult && (steps.hasStarted || steps.change.upgrade)) {
        dependencies.log.info({ executionId: id }, 'resuming a change');
        this.#track(id, new Output({ redact: true }), false, (controls) => this.#change(steps, controls));
        if (steps.last('cancelled')) this.#open.get(id)?.cancelling?.abort();
      } else {
        void steps.release();
      }
    }
  }

  get runningCount(): number {
    return this.#running.size;
  }

  knownIds(): string[] {
    return [...this.#open.keys()];
  }

  start(start: Start): void {
    const id = start.executionId;
    if (this.#answerAgain(id)) return;
    if (this.#isStopping || this.#running.size >= MAX_RUNNING) {
      const advice = phrase(start.approved ? 'agent.token_spent' : 'agent.try_again');
      const why = this.#isStopping
        ? phrase('agent.stopping', { advice })
        : phrase('agent.busy', { count: MAX_RUNNING, advice });
      return this.#finish(id, refusal('machine.busy', why));
    }

    const output = new Output({
      redact: !(start.approved && start.skipRedaction),
      capBytes: start.outputCapBytes,
      onOutput: start.liveOutput ? () => this.#onReport() : undefined,
    });
    this.#track(id, output, start.liveOutput, async (controls) => {
      const { performer, journal, stepLogs } = this.#dependencies;
      // A read is harmless to lose, and so never waits for the disk.
      if (!start.approved) return performer.read(start, controls);
      const steps = stepLogs.begin(start);
      // The supervisor holds the command back until the id is on the disk.
      steps.waitFor(journal.recordStart(id));
      return this.#change(steps, controls);
    });
  }

  cancel(id: string): void {
    // A cancel may overtake its Start, which must then find the id taken.
    if (this.#answerAgain(id)) this.#open.get(id)?.cancelling?.abort();
    else this.#finish(id, CANCELLED_EARLY);
  }

  acknowledge(id: string): void {
    if (!this.#open.get(id)?.result) return;
    this.#open.delete(id);
    this.#acknowledgedIds.add(id);
    const [oldest = ''] = this.#acknowledgedIds;
    if (this.#acknowledgedIds.size > MAX_REMEMBERED_IDS) this.#acknowledgedIds.delete(oldest);
    void this.#dependencies.journal.recordAcknowledged(id);
    void this.#keepers.get(id)?.release();
    this.#keepers.delete(id);
  }

  /** Hands reporting to a new link, which gets every unacknowledged result again. */
  reportTo(onReport: () => void): void {
    this.#onReport = onReport;
    this.#unsent = [];
    for (const execution of this.#open.values()) {
      execution.isResultSent = execution.isProgressSent = false;
      execution.liveOutput?.rewind();
    }
  }

  nextReport(): ConnectRequest | undefined {
    if (this.#unsent.length > 0) return this.#unsent.shift();
    for (const [executionId, execution] of this.#open) {
      const chunk = execution.liveOutput?.takeChunk();
      if (chunk) return { output: { executionId, ...chunk } };
      if (execution.progress && !execution.isProgressSent) {
        execution.isProgressSent = true;
        return { progress: execution.progress };
      }
      if (execution.result && !execution.isResultSent) {
        execution.isResultSent = true;
        this.#unsent = resultMessages(execution.result);
        return this.#unsent.shift();
      }
    }
    return undefined;
  }

  /** Ends running commands and checks, and waits for rollbacks. The next start finishes guards and plans. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    for (const { stopping } of this.#open.values()) stopping?.abort();
    await Promise.all(this.#running);
  }

  /** Whether the id has been seen before. If its result is still here, it is sent once more. */
  #answerAgain(id: string): boolean {
    const execution = this.#open.get(id);
    if (!execution) return this.#acknowledgedIds.has(id) || this.#dependencies.journal.has(id);
    execution.isResultSent = false;
    this.#onReport();
    return true;
  }

  #track(id: string, output: Output, isLive: boolean, run: (controls: Controls) => Promise<End | undefined>): void {
    const [cancelling, stopping] = [new AbortController(), new AbortController()];
    const execution: Execution = { cancelling, stopping, liveOutput: isLive ? output : undefined };
    this.#open.set(id, execution);
    const showProgress: Controls['showProgress'] = (progress) => {
      execution.progress = { ...progress, executionId: id, machineName: '' };
      execution.isProgressSent = false;
      this.#onReport();
    };
    const running = run({ output, cancelled: cancelling.signal, stopping: stopping.signal, showProgress })
      .then((end) => end && this.#finish(id, end))
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }

  async #change(steps: StepLog, controls: Controls): Promise<End | undefined> {
    const { performer, journal, log } = this.#dependencies;
    const { executionId, secret } = steps.change;
    // A cancel must keep a rollback from starting after a restart too.
    controls.cancelled.addEventListener('abort', () => void steps.append({ type: 'cancelled' }));
    const end = await performer.change(steps, controls);
    if (!end) {
      log.info({ executionId }, 'the next start will finish this change');
      return undefined;
    }
    const result = { executionId, ...(secret ? withoutOutput(end) : end) };
    if (await journal.recordResult(result)) await steps.release();
    else {
      await steps.keepResult(result);
      this.#keepers.set(executionId, steps);
    }
    log.info({ executionId, exitCode: end.outcome?.exitCode, refusal: end.refusal?.code }, 'command ended');
    return end;
  }

  #finish(executionId: string, end: End): void {
    this.#open.set(executionId, {
      liveOutput: this.#open.get(executionId)?.liveOutput,
      result: { executionId, ...end },
    });
    this.#onReport();
  }
}

function withoutOutput(end: End): End {
  const { outcome } = end;
  if (!outcome) return end;
  const { stdout, stderr, ...rest } = withStepOutput(outcome, () => '');
  return { outcome: Outcome.create(rest) };
}
