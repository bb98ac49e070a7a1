import type { Logger } from '@nythronix/kit/client/log';
import { type ConnectRequest, Outcome, type Result, type Start } from '@nythronix/proto/exec';
import { Output } from '../system/output.ts';
import { type End, refusal } from './end.ts';
import type { Journal } from './journal.ts';
import type { Perform } from './perform.ts';
import { resultMessages } from './resultMessages.ts';

export const MAX_RUNNING = 64;
const MAX_REMEMBERED_IDS = 4096;

interface Execution {
  cancelling?: AbortController;
  liveOutput?: Output;
  result?: Result;
  isResultSent?: boolean;
}

interface Dependencies {
  perform: Perform;
  journal: Journal;
  log: Logger;
}

/** Every execution from its Start to the acknowledgement of its result. They belong to the agent, not to a link. */
export class Executions {
  readonly #dependencies: Dependencies;
  readonly #open = new Map<string, Execution>();
  readonly #acknowledgedIds = new Set<string>();
  readonly #running = new Set<Promise<void>>();
  /** What is left of the result that is being sent. */
  #unsent: ConnectRequest[] = [];
  #onReport = (): void => undefined;
  #isStopping = false;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
    for (const result of dependencies.journal.takeRecovered()) this.#open.set(result.executionId, { result });
  }

  knownIds(): string[] {
    return [...this.#open.keys()];
  }

  start(start: Start): void {
    const id = start.executionId;
    if (this.#answerAgain(id)) return;
    if (this.#isStopping || this.#running.size >= MAX_RUNNING) {
      const cause = this.#isStopping ? 'The agent is stopping' : `The machine is running ${MAX_RUNNING} commands`;
      const advice = start.approved ? 'The token is spent, so ask for approval again.' : 'Try again.';
      return this.#finish(id, refusal('machine.busy', `${cause}, and nothing ran. ${advice}`));
    }

    const cancelling = new AbortController();
    const output = new Output({
      redact: !(start.approved && start.skipRedaction),
      onOutput: start.liveOutput ? () => this.#onReport() : undefined,
    });
    this.#open.set(id, { cancelling, liveOutput: start.liveOutput ? output : undefined });
    const running = this.#run(start, output, cancelling.signal).finally(() => this.#running.delete(running));
    this.#running.add(running);
  }

  cancel(id: string): void {
    // A cancel may overtake its Start, which must then find the id taken.
    if (this.#answerAgain(id)) this.#open.get(id)?.cancelling?.abort();
    else this.#finish(id, { outcome: Outcome.create({ exitCode: 143, cancelled: true }) });
  }

  acknowledge(id: string): void {
    if (!this.#open.get(id)?.result) return;
    this.#open.delete(id);
    this.#acknowledgedIds.add(id);
    const [oldest = ''] = this.#acknowledgedIds;
    if (this.#acknowledgedIds.size > MAX_REMEMBERED_IDS) this.#acknowledgedIds.delete(oldest);
    void this.#dependencies.journal.recordAcknowledged(id);
  }

  /** Hands reporting to a new link, which gets every unacknowledged result again. */
  reportTo(onReport: () => void): void {
    this.#onReport = onReport;
    this.#unsent = [];
    for (const execution of this.#open.values()) {
      execution.isResultSent = false;
      execution.liveOutput?.rewind();
    }
  }

  nextReport(): ConnectRequest | undefined {
    if (this.#unsent.length > 0) return this.#unsent.shift();
    for (const [executionId, execution] of this.#open) {
      const chunk = execution.liveOutput?.takeChunk();
      if (chunk) return { output: { executionId, ...chunk } };
      if (execution.result && !execution.isResultSent) {
        execution.isResultSent = true;
        this.#unsent = resultMessages(execution.result);
        return this.#unsent.shift();
      }
    }
    return undefined;
  }

  /** Cancels what is running, and waits until each result is in the journal. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    for (const { cancelling } of this.#open.values()) cancelling?.abort();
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

  async #run(start: Start, output: Output, cancelled: AbortSignal): Promise<void> {
    const { perform, journal, log } = this.#dependencies;
    const { executionId, approved, secret } = start;
    // A read is harmless to lose, and so never waits for the disk.
    if (approved) await journal.recordStart(executionId);
    const end = await perform(start, output, cancelled);
    if (approved) await journal.recordResult({ executionId, ...(secret ? withoutOutput(end) : end) });
    this.#finish(executionId, end);
    const level = approved ? 'info' : 'debug';
    log[level]({ executionId, exitCode: end.outcome?.exitCode, refusal: end.refusal?.code }, 'command ended');
  }

  #finish(executionId: string, end: End): void {
    this.#open.set(executionId, {
      liveOutput: this.#open.get(executionId)?.liveOutput,
      result: { executionId, ...end },
    });
    this.#onReport();
  }
}

function withoutOutput({ outcome, refusal }: End): End {
  if (!outcome) return { refusal };
  const { stdout, stderr, guardSteps, ...rest } = outcome;
  return { outcome: Outcome.create({ ...rest, guardSteps: guardSteps.map((step) => ({ ...step, output: '' })) }) };
}
