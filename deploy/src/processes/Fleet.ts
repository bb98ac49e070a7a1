import { mkdirSync } from 'node:fs';
import { ManagedProcess, type ProcessContext, type ProcessSpec } from './ManagedProcess.ts';

/** Processes that start in stages and stop in the opposite order, so nothing loses what it depends on. */
export class Fleet {
  readonly #context: ProcessContext;
  readonly #stages: ManagedProcess[][] = [];
  #isStopped = false;

  constructor(context: ProcessContext) {
    this.#context = context;
    for (const folder of [context.logFolder, context.recordFolder]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  get processes(): ManagedProcess[] {
    return this.#stages.flat();
  }

  /** Starts the processes side by side, and resolves when all are ready. */
  async start(specs: ProcessSpec[], signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    if (this.#isStopped) throw new Error('Nothing starts in a fleet that was stopped.');
    const stage = specs.map((spec) => new ManagedProcess(spec, this.#context));
    this.#stages.push(stage);
    await Promise.all(stage.map((member) => member.start(signal)));
  }

  get(name: string): ManagedProcess {
    const found = this.processes.findLast(({ spec }) => spec.name === name);
    if (found) return found;
    throw new Error(
      `No process is named ${name}. There are: ${this.processes.map(({ spec }) => spec.name).join(', ')}`,
    );
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    for (const stage of this.#stages.splice(0).reverse()) await Promise.all(stage.map((member) => member.stop()));
  }
}
