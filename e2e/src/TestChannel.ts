import { randomUUID } from 'node:crypto';
import { type Approval, ApprovalServiceDefinition } from '@nythronix/proto/approval';
import { ChannelServiceDefinition, type Control, type Message, type Task } from '@nythronix/proto/chat';
import { eventually } from './eventually.ts';
import type { TestOperator } from './TestOperator.ts';

/** A task that has ended, as its channel shows it. */
export interface Ending {
  task: Task;
  /** The worker's last words, if it had any. */
  answer: string;
  /** All that the task put in the channel, its last entry included. */
  messages: Message[];
}

/** One operator's view of a channel with workers in it. */
export class TestChannel {
  readonly id: string;
  readonly #operator: TestOperator;
  readonly #log: Message[] = [];
  readonly #seenCardIds = new Set<string>();

  constructor(operator: TestOperator, { id }: { id: string }) {
    this.#operator = operator;
    this.id = id;
  }

  /** Returns the id of the task that the message made or steers. */
  async send(text: string): Promise<string> {
    const channels = this.#operator.client(ChannelServiceDefinition);
    return (await channels.sendMessage({ requestId: randomUUID(), channel: this.id, text })).message!.taskId;
  }

  async ask(text: string): Promise<Ending> {
    return this.ending(await this.send(text));
  }

  async control(control: Control, worker?: string): Promise<void> {
    await this.#operator.client(ChannelServiceDefinition).controlChannel({ channel: this.id, control, worker });
  }

  /** The whole log, the oldest first. */
  async messages(): Promise<Message[]> {
    for (;;) {
      const request = { channel: this.id, afterSequence: this.#log.length, pageSize: 500 };
      const { messages, nextPageToken } = await this.#operator.client(ChannelServiceDefinition).listMessages(request);
      for (const message of messages) this.#log[message.sequence - 1] = message;
      if (!nextPageToken) return [...this.#log];
    }
  }

  /** Undefined while the task goes on. */
  async findEnding(taskId: string): Promise<Ending | undefined> {
    const messages = (await this.messages()).filter((message) => message.taskId === taskId);
    const task = messages.find((message) => message.task)?.task;
    const spoken = messages.findLast(
      (message) =>
        message.author?.kind === 'ACTOR_KIND_WORKER' &&
        !(message.approval ?? message.execution ?? message.fleetRun ?? message.notice),
    );
    return task && { task, answer: spoken?.text ?? '', messages };
  }

  ending(taskId: string): Promise<Ending> {
    return eventually(async () => (await this.findEnding(taskId)) ?? false).catch((error: Error) => {
      const log = this.#log.slice(-10).map(({ text }) => text.slice(0, 300));
      throw new Error(`The task did not end. The channel ends with:\n${log.join('\n')}`, { cause: error });
    });
  }

  /** The oldest card that has not been returned before, if there is one. */
  async findNewCard(): Promise<Approval | undefined> {
    const messages = await this.messages();
    const card = messages.find(({ approval }) => approval && !this.#seenCardIds.has(approval.id))?.approval;
    if (card) this.#seenCardIds.add(card.id);
    return card;
  }

  nextCard(): Promise<Approval> {
    return eventually(async () => (await this.findNewCard()) ?? false);
  }

  async approve({ id }: Approval): Promise<void> {
    await this.#operator.client(ApprovalServiceDefinition).decideApproval({ approvalId: id, approve: true });
  }

  async reject({ id }: Approval, comment = ''): Promise<void> {
    await this.#operator.client(ApprovalServiceDefinition).decideApproval({ approvalId: id, approve: false, comment });
  }
}

/** How many different cards these entries show. */
export function cardCountOf(messages: Message[]): number {
  return new Set(messages.flatMap(({ approval }) => approval?.id ?? [])).size;
}
