import { type LeaseTasksResponse, type Preset, type Task, Worker } from '@nythronix/proto/chat';

export interface Lease {
  task: Task;
  worker: Worker;
  preset?: Preset;
}

type RunTask = (lease: Lease, signal: AbortSignal) => Promise<void>;

/** Keeps the running tasks equal to the leased ones. Tasks run side by side. */
export class Leases {
  private readonly runs = new Map<string, { stopping: AbortController; ended: Promise<void> }>();
  private readonly runTask: RunTask;

  /** `runTask` never rejects. */
  constructor(runTask: RunTask) {
    this.runTask = runTask;
  }

  reconcile({ tasks, worker = Worker.create(), preset }: LeaseTasksResponse): void {
    for (const [id, { stopping }] of this.runs) {
      if (!tasks.some((task) => task.id === id)) stopping.abort();
    }
    // A list sent just before a task ended starts it again; svc-chat then refuses its first call.
    for (const task of tasks.filter(({ id }) => !this.runs.has(id))) {
      const stopping = new AbortController();
      const ended = this.runTask({ task, worker, preset }, stopping.signal).finally(() => this.runs.delete(task.id));
      this.runs.set(task.id, { stopping, ended });
    }
  }

  /** Leaves the tasks unfinished, for a successor. */
  async stop(): Promise<void> {
    const runs = [...this.runs.values()];
    for (const { stopping } of runs) stopping.abort();
    await Promise.all(runs.map(({ ended }) => ended));
  }
}
