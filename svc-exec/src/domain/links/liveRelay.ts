import { Batcher } from '@nythronix/kit/service/batcher';
import type { OutputChunk } from '@nythronix/proto/exec';
import type { StoredExecution } from '../../store/executions.ts';
import { OutputQueue } from '../executions/outputQueue.ts';
import type { Progress } from '../executions/progress.ts';

/** Most commands end sooner, and their trace is all that the channel needs. */
const GATHER_MS = 100;

/** Passes one execution's live output to its caller and its channel. Neither can hold the link up. */
export class LiveRelay {
  private readonly execution: StoredExecution;
  private readonly progress: Progress;
  private readonly queue = new OutputQueue();
  private readonly flushes = new Batcher(() => this.flush(), { delayMs: GATHER_MS });

  constructor(execution: StoredExecution, progress: Progress) {
    this.execution = execution;
    this.progress = progress;
  }

  pass(given: OutputChunk): void {
    const chunk = this.queue.unseenPartOf(given);
    if (!chunk) return;
    if (this.execution.audience === 'stream') this.progress.output(chunk);
    if (!this.execution.record.channelId) return;
    if (this.queue.isEmpty) void this.flushes.add();
    this.queue.add(chunk);
  }

  stop(): void {
    this.queue.clear();
  }

  private async flush(): Promise<void> {
    const { organizationId, record } = this.execution;
    for (const output of this.queue.clear()) {
      if (!(await this.progress.showInChannel(organizationId, { channelId: record.channelId, output }))) break;
    }
  }
}
