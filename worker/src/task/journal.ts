import { allPages } from '@nythronix/kit/common/allPages';
import type { Caller, ControlPlane } from '../controlPlane.ts';
import type { Secrets } from '../secrets.ts';
import type { Call, Step } from './step.ts';

export interface OpenCall {
  call: Call;
  /** The same in every process that takes the task up, which is what makes a replay harmless. */
  key: string;
  /** What the model said along with its calls, if this is the first of them. */
  preamble: string;
  approvalId?: string;
}

interface Parts {
  taskId: string;
  plane: ControlPlane;
  caller: Caller;
  secrets: Secrets;
}

/** A task's steps. They are its whole state: any process that holds them can carry on. */
export class Journal {
  readonly steps: Step[];
  private readonly parts: Parts;

  private constructor(parts: Parts, steps: Step[]) {
    this.parts = parts;
    this.steps = steps;
  }

  static async load(parts: Parts): Promise<Journal> {
    const { taskId, plane, caller } = parts;
    const pages = await allPages((page) => caller.call(plane.tasks.listSteps, { taskId, ...page }));
    const steps = pages.flatMap((page) => page.steps.map(({ contentJson }) => JSON.parse(contentJson) as Step));
    return new Journal(parts, steps);
  }

  get lastInputSequence(): number {
    return this.steps.findLast((step) => step.kind === 'input')?.sequence ?? 0;
  }

  /** `stored` is what outlives this process, where that must be less than the model sees. */
  async append(step: Step, stored: Step = step): Promise<void> {
    const { taskId, plane, caller, secrets } = this.parts;
    const contentJson = JSON.stringify(secrets.scrub(stored));
    await caller.call(plane.tasks.appendStep, { taskId, step: { index: this.steps.length, contentJson } });
    this.steps.push(step);
  }

  /** The calls of the latest reply that have no result yet. Results are stored in the order of the calls. */
  openCalls(): OpenCall[] {
    const replyIndex = this.steps.findLastIndex(({ kind }) => kind === 'reply');
    const reply = this.steps[replyIndex];
    if (reply?.kind !== 'reply') return [];
    const later = this.steps.slice(replyIndex + 1);
    const done = later.filter(({ kind }) => kind === 'result').length;
    const last = later.at(-1);
    return reply.calls.slice(done).map((call, offset) => ({
      call,
      key: `${this.parts.taskId}:${replyIndex}:${done + offset}`,
      preamble: later.length + offset === 0 ? reply.text : '',
      approvalId: offset === 0 && last?.kind === 'card' ? last.approvalId : undefined,
    }));
  }

  /** Whether a card of the latest reply was not approved. */
  get hasDeclinedCard(): boolean {
    const replyIndex = this.steps.findLastIndex(({ kind }) => kind === 'reply');
    return this.steps.slice(replyIndex + 1).some((step) => step.kind === 'result' && step.isDeclined);
  }
}
