import { isDeepStrictEqual } from 'node:util';
import type { Database } from '@nythronix/kit/service/store/database';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Wakeups } from '@nythronix/kit/service/wakeups';
import type { ConfirmWorkerRequest, ConfirmWorkerResponse, LeaseTasksResponse, Task } from '@nythronix/proto/chat';
import { findMemberships, type Membership } from '../../store/members.ts';
import { findStartableChannelIds, taskEntity, type TaskRow } from '../../store/tasks.ts';
import type { WorkerRow } from '../../store/workers.ts';
import { inChannel } from '../channels/inChannel.ts';
import { topics } from '../topics.ts';
import { findPreset } from '../workers/presets.ts';
import { currentCopy, describeWorker } from '../workers/workerCatalog.ts';
import { describeTask } from './describeTask.ts';
import { activeWorker, ownTask, requireRunning } from './liveTask.ts';
import { startNextTask } from './taskQueue.ts';

const KEEP_ALIVE_MS = 15_000;

/** A worker's running tasks belong to its current epoch, so a lease needs no row and no expiry of its own. */
export class Leases {
  private readonly database: Database;
  private readonly wakeups: Wakeups;

  constructor({ database, wakeups }: { database: Database; wakeups: Wakeups }) {
    this.database = database;
    this.wakeups = wakeups;
  }

  /** Yields all that the worker should be doing, whenever that changes. */
  async *follow(caller: Principal, signal: AbortSignal): AsyncGenerator<LeaseTasksResponse> {
    let sent: { essence: unknown; timeMs: number } | undefined;
    for await (const _ of this.wakeups.watch([topics.worker(caller.id)], signal)) {
      const lease = await this.read(caller);
      const essence = essenceOf(lease);
      if (sent && isDeepStrictEqual(essence, sent.essence) && Date.now() - sent.timeMs < KEEP_ALIVE_MS) continue;
      sent = { essence, timeMs: Date.now() };
      yield lease;
    }
  }

  async confirm(
    organizationId: string,
    { workerId, epoch, taskId }: ConfirmWorkerRequest,
  ): Promise<ConfirmWorkerResponse> {
    const { manager } = this.database;
    const holder = { id: workerId, organizationId, epoch: epoch || undefined };
    const [worker, task, memberships] = await Promise.all([
      activeWorker(manager, holder),
      taskId ? ownTask(manager, holder, taskId).then(requireRunning) : undefined,
      findMemberships(manager, holder),
    ]);
    return {
      worker: describeWorker(worker),
      task: task && describeAmong(memberships, task),
      channelIds: memberships.map(({ channelId }) => channelId),
    };
  }

  private async read(caller: Principal): Promise<LeaseTasksResponse> {
    const { manager } = this.database;
    const worker = await currentCopy(manager, caller);
    const [tasks, preset] = await Promise.all([
      worker.desiredState === 'DESIRED_STATE_RUNNING' ? this.runningTasks(worker) : [],
      worker.presetId ? findPreset(manager, worker.organizationId, worker.presetId) : undefined,
    ]);
    return { worker: describeWorker(worker), preset, tasks };
  }

  private async runningTasks(worker: WorkerRow): Promise<Task[]> {
    const { manager } = this.database;
    const { id: workerId, organizationId } = worker;
    for (const channelId of worker.online ? await findStartableChannelIds(manager, workerId) : []) {
      await inChannel(this.database, organizationId, channelId, async (channel) => {
        const seat = await channel.seatOf(workerId);
        if (seat) await startNextTask(channel, seat);
      });
    }
    const where = { organizationId, workerId, state: 'TASK_STATE_RUNNING' } as const;
    const tasks = await manager.find(taskEntity, { where, order: { id: 'ASC' } });
    const memberships = tasks.length > 0 ? await findMemberships(manager, worker) : [];
    return tasks.map((task) => describeAmong(memberships, task));
  }
}

function describeAmong(memberships: Membership[], task: TaskRow): Task {
  return describeTask(task, memberships.find(({ channelId }) => channelId === task.channelId)?.channel.name ?? '');
}

/** Without what the worker itself keeps changing: its heartbeat and its token counts. */
function essenceOf({ worker, preset, tasks }: LeaseTasksResponse): unknown {
  return [worker?.settings, worker?.desiredState, preset, tasks.map(({ tokenUse: _, ...task }) => task)];
}
