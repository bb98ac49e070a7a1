import type { Database } from '@nythronix/kit/service/store/database';
import { exhausted, invalid } from '@nythronix/kit/common/errors';
import { requestKeyOf } from '@nythronix/kit/client/ids';
import { numericCursor, type Page, readPage } from '@nythronix/kit/service/paging';
import { actorOf, type Principal } from '@nythronix/kit/service/principal';
import { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { Wakeups } from '@nythronix/kit/service/wakeups';
import type {
  AnswerDelta,
  FinishTaskRequest,
  ListInputsRequest,
  ListInputsResponse,
  ListStepsRequest,
  Message,
  SayRequest,
  Step,
} from '@nythronix/proto/chat';
import { MoreThan } from 'typeorm';
import { findSeats, type Seat } from '../../store/members.ts';
import { findByRequest, findBySequences } from '../../store/messages.ts';
import { contentOf, readSteps, stepEntity } from '../../store/steps.ts';
import { readInputs, taskEntity, taskInputEntity, type TaskRow } from '../../store/tasks.ts';
import { inChannel } from '../channels/inChannel.ts';
import type { LockedChannel } from '../channels/lockedChannel.ts';
import { publishLive } from '../log/liveUpdates.ts';
import { finishedTasks } from '../metrics.ts';
import { endTask } from './endTask.ts';
import { handOff } from './handOff.ts';
import { activeWorker, liveTask, notLive, ownTask, requireRunning } from './liveTask.ts';
import { distinctActors, queueTask, startNextTask } from './taskQueue.ts';

const MAX_STEPS = 5000;
const INPUTS_AT_ONCE = 100;

/** What a worker does with a task that it holds. */
export class TaskWork {
  private readonly database: Database;
  private readonly wakeups: Wakeups;

  constructor({ database, wakeups }: { database: Database; wakeups: Wakeups }) {
    this.database = database;
    this.wakeups = wakeups;
  }

  async listSteps(caller: Principal, request: ListStepsRequest): Promise<Page<Step>> {
    const { manager } = this.database;
    const { id } = await liveTask(manager, caller, request.taskId);
    return readPage(request, {
      read: (cursor, limit) => readSteps(manager, id, { after: cursor ? numericCursor(cursor) : -1, limit }),
      cursorOf: (step) => step.index,
      bytesOf: (step) => Buffer.byteLength(step.contentJson),
    });
  }

  async appendStep(caller: Principal, taskId: string, { index, contentJson }: Step): Promise<void> {
    await this.database.transaction(async ({ manager }) => {
      const { stepCount, organizationId } = await liveTask(manager, caller, taskId, FOR_UPDATE);
      if (index < stepCount) return;
      if (index > stepCount) throw invalid('task.step_gap', `The next step is ${stepCount}, not ${index}.`);
      if (index >= MAX_STEPS) throw exhausted('task.too_many_steps', `A task has up to ${MAX_STEPS} steps. Finish it.`);
      await manager.insert(stepEntity, { taskId, position: index, organizationId, ...contentOf(contentJson) });
      await manager.update(taskEntity, { id: taskId }, { stepCount: index + 1 });
    });
  }

  async listInputs(caller: Principal, { taskId, afterSequence }: ListInputsRequest): Promise<ListInputsResponse> {
    const { manager } = this.database;
    const task = await liveTask(manager, caller, taskId);
    const [inputs, seats] = await Promise.all([
      readInputs(manager, task, { after: afterSequence, limit: INPUTS_AT_ONCE }),
      findSeats(manager, task.organizationId, [task.channelId]),
    ]);
    return {
      messages: inputs.map(({ message }) => message),
      colleagueNames: seats.filter(({ workerId }) => workerId !== caller.id).map(({ worker }) => worker.name),
    };
  }

  async say(caller: Principal, { requestId, taskId, text }: SayRequest): Promise<void> {
    await this.underLock(caller, taskId, async (channel, task) => {
      const requestKey = requestKeyOf(caller, requestId);
      if (await findByRequest(channel.manager, requestKey)) return;
      requireRunning(task);
      await channel.append({ author: actorOf(caller), text, taskId }, { requestKey });
    });
  }

  async streamAnswer(caller: Principal, delta: AnswerDelta): Promise<void> {
    const { channelId, workerName } = await liveTask(this.database.manager, caller, delta.taskId);
    publishLive(this.wakeups, caller.organizationId, { channelId, answer: { ...delta, workerName }, recipientId: '' });
  }

  async finish(caller: Principal, { taskId, text, failed, lastInputSequence }: FinishTaskRequest): Promise<void> {
    let isRepeat = false;
    await this.underLock(caller, taskId, async (channel, task) => {
      isRepeat = task.state === 'TASK_STATE_DONE' || task.state === 'TASK_STATE_FAILED';
      if (isRepeat) return;
      requireRunning(task);
      const seat = await channel.seatOf(caller.id);
      if (!seat) throw notLive('The worker has left the channel.');

      const answer = await channel.append({ author: actorOf(caller), text, taskId });
      await endTask(channel, seat, failed ? 'TASK_STATE_FAILED' : 'TASK_STATE_DONE');
      await requeue(channel, seat, await inputsAfter(channel, task, lastInputSequence));
      await startNextTask(channel, seat);
      if (!failed) await handOff(channel, task, answer);
    });
    if (!isRepeat) finishedTasks.inc({ outcome: failed ? 'failed' : 'done' });
  }

  /** The task is read again under its channel's lock, since a Stop may come between. */
  private async underLock(
    caller: Principal,
    taskId: string,
    work: (channel: LockedChannel, task: TaskRow) => Promise<void>,
  ): Promise<void> {
    const { channelId } = await ownTask(this.database.manager, caller, taskId);
    await inChannel(this.database, caller.organizationId, channelId, async (channel) => {
      await activeWorker(channel.manager, caller);
      await work(channel, await ownTask(channel.manager, caller, taskId));
    });
  }
}

/** The first input never counts as unseen, or a worker that fails at once would be handed it for ever. */
async function inputsAfter(channel: LockedChannel, task: TaskRow, lastSeen: number): Promise<Message[]> {
  const sequence = MoreThan(Math.max(lastSeen, task.firstSequence));
  const inputs = await channel.manager.findBy(taskInputEntity, { taskId: task.id, sequence });
  const sequences = inputs.map((input) => input.sequence);
  return findBySequences(channel.manager, channel, sequences);
}

async function requeue(channel: LockedChannel, seat: Seat, unseen: Message[]): Promise<void> {
  const [first, ...others] = unseen;
  if (!first) return;
  const askedBy = distinctActors(unseen.map(({ author }) => author));
  const taskId = await queueTask(channel, seat, { originId: first.id, firstSequence: first.sequence, askedBy });
  for (const { sequence } of others) await channel.manager.insert(taskInputEntity, { taskId, sequence });
}
