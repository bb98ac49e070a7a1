import { randomUUID } from 'node:crypto';
import type { MeshClient } from '@nythronix/kit/service/mesh';
import { type Principal, servicePrincipal } from '@nythronix/kit/service/principal';
import {
  ChannelServiceDefinition,
  ChatInternalServiceDefinition,
  type CreateWorkerRequest,
  type Task,
  TaskServiceDefinition,
  WorkerServiceDefinition,
} from '@nythronix/proto/chat';
import { MemoryServiceDefinition } from '@nythronix/proto/memory';
import { atEndOfFile } from './cleanups.ts';
import { eventually } from './eventually.ts';
import type { TestMesh } from './TestMesh.ts';
import type { TestOrganization } from './TestOrganization.ts';

const HEARTBEAT_MS = 1000;

interface Options extends Partial<Omit<CreateWorkerRequest, 'requestId'>> {
  channels: { id: string }[];
}

/** A worker with no process: the test makes its calls, one by one. It needs a mesh without the supervisor. */
export class ManualWorker {
  readonly id: string;
  readonly name: string;
  tasks!: MeshClient<TaskServiceDefinition>;
  memory!: MeshClient<MemoryServiceDefinition>;
  readonly #mesh: TestMesh;
  readonly #organization: TestOrganization;
  #heartbeat?: NodeJS.Timeout;

  static async create(mesh: TestMesh, organization: TestOrganization, options: Options): Promise<ManualWorker> {
    const { channels, name = `worker-${randomUUID().slice(0, 8)}`, ...request } = options;
    const { owner } = organization;
    const workers = owner.client(WorkerServiceDefinition);
    const { worker } = await workers.createWorker({ ...request, requestId: randomUUID(), name });
    for (const { id } of channels)
      await owner.client(ChannelServiceDefinition).addWorker({ channel: id, worker: name });
    await workers.setDesiredState({ worker: name, desiredState: 'DESIRED_STATE_RUNNING' });
    const manual = new ManualWorker(mesh, organization, worker!.id, name);
    atEndOfFile(async () => manual.fallSilent());
    await manual.start();
    return manual;
  }

  private constructor(mesh: TestMesh, organization: TestOrganization, id: string, name: string) {
    this.#mesh = mesh;
    this.#organization = organization;
    this.id = id;
    this.name = name;
  }

  /** Becomes a new copy, in a new epoch. Clients that were taken from it earlier stay those of the old copy. */
  async start(): Promise<void> {
    this.fallSilent();
    const { id, name } = this;
    const { owner, id: organizationId } = this.#organization;
    const currentEpoch = (await owner.client(WorkerServiceDefinition).getWorker({ worker: id })).worker?.epoch;
    const chat = this.#mesh.internal(ChatInternalServiceDefinition, servicePrincipal('gateway', organizationId));
    const { worker } = await chat.beginEpoch({ workerId: id, currentEpoch });
    const principal: Principal = { kind: 'ACTOR_KIND_WORKER', id, name, organizationId, epoch: worker?.epoch };
    this.tasks = this.#mesh.internal(TaskServiceDefinition, principal);
    this.memory = this.#mesh.internal(MemoryServiceDefinition, principal);
    await this.tasks.heartbeat({});
    // A test may void this copy or stop svc-chat.
    this.#heartbeat = setInterval(() => void this.tasks.heartbeat({}).catch(() => undefined), HEARTBEAT_MS).unref();
  }

  fallSilent(): void {
    clearInterval(this.#heartbeat);
  }

  /** The tasks that it holds at this moment. */
  async leased(): Promise<Task[]> {
    for await (const { tasks } of this.tasks.leaseTasks({})) return tasks;
    throw new Error('The stream of leases ended with no answer.');
  }

  taskIn(channel: { id: string }): Promise<Task> {
    return eventually(async () => (await this.leased()).find(({ channelId }) => channelId === channel.id) ?? false);
  }

  /** The owner writes to this worker, which takes the task. */
  async ask(channel: { id: string }, text = 'Have a look.'): Promise<Task> {
    const message = { requestId: randomUUID(), channel: channel.id, text: `@${this.name} ${text}` };
    await this.#organization.owner.client(ChannelServiceDefinition).sendMessage(message);
    return this.taskIn(channel);
  }

  /** Reads the task's inputs, answers, and returns what it had been asked. */
  async answer({ id: taskId }: Task, text = 'Done.'): Promise<string[]> {
    const { messages } = await this.tasks.listInputs({ taskId });
    await this.tasks.finishTask({ taskId, text, lastInputSequence: messages.at(-1)?.sequence });
    return messages.map((message) => message.text);
  }
}
