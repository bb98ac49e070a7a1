import type { Mesh, MeshClient } from '@nythronix/kit/service/mesh';
import type { Principal } from '@nythronix/kit/service/principal';
import { readableChannelIds } from '@nythronix/kit/service/readableChannelIds';
import {
  ChannelServiceDefinition,
  ChatInternalServiceDefinition,
  type CheckCitationsResponse,
  type ConfirmWorkerResponse,
  type ListMessagesRequest,
  type ListMessagesResponse,
  type Message,
  type SearchMessagesRequest,
  type Task,
  type Worker,
} from '@nythronix/proto/chat';
import type { Subject } from '../store/summaries.ts';

/** All that a task may read of the past. This is where memory_scope is enforced. */
export interface Reach {
  task: Task;
  worker: Worker;
  notebook: Subject;
  channelSummary: Subject;
  /** Never empty, which to a search would mean every channel. */
  channelIds: string[];
}

/** What svc-memory asks of svc-chat, which holds the workers, their tasks and the messages. */
export class Chat {
  private readonly internal: MeshClient<ChatInternalServiceDefinition>;
  private readonly channels: MeshClient<ChannelServiceDefinition>;

  constructor(mesh: Mesh) {
    this.internal = mesh.client(ChatInternalServiceDefinition);
    this.channels = mesh.client(ChannelServiceDefinition);
  }

  /** Fails unless the task is running, and leased to this copy of the worker. */
  async reachOf({ organizationId, id: workerId, epoch }: Principal, taskId: string): Promise<Reach> {
    const confirmed = await this.internal.confirmWorker({ workerId, epoch, taskId }, { organizationId });
    const { task, worker } = confirmed;
    if (!task || !worker) throw new Error('svc-chat confirmed a task without describing it.');
    const { channelId } = task;
    const isShared = worker.memoryScope === 'MEMORY_SCOPE_WORKER';
    return {
      task,
      worker,
      notebook: { organizationId, workerId, kind: 'SUMMARY_KIND_NOTEBOOK', channelId: isShared ? '' : channelId },
      channelSummary: { organizationId, workerId, kind: 'SUMMARY_KIND_CHANNEL', channelId },
      channelIds: readableChannelIds(confirmed),
    };
  }

  /** Fails unless this copy of the worker may act now. */
  confirm({ organizationId, id: workerId, epoch }: Principal): Promise<ConfirmWorkerResponse> {
    return this.internal.confirmWorker({ workerId, epoch }, { organizationId });
  }

  checkCitations(
    { organizationId, id: workerId }: Principal,
    taskId: string,
    text: string,
  ): Promise<CheckCitationsResponse> {
    return this.internal.checkCitations({ workerId, taskId, text }, { organizationId });
  }

  list(organizationId: string, request: Partial<ListMessagesRequest>): Promise<ListMessagesResponse> {
    return this.channels.listMessages(request, { organizationId });
  }

  async search(organizationId: string, request: Partial<SearchMessagesRequest>): Promise<Message[]> {
    return (await this.channels.searchMessages(request, { organizationId })).messages;
  }
}
