import { randomUUID } from 'node:crypto';
import { startMesh } from '@nythronix/e2e/mesh';
import type { TestMesh } from '@nythronix/e2e/TestMesh';
import type { TestOperator } from '@nythronix/e2e/TestOperator';
import { ChannelServiceDefinition, type Message, type SubscribeResponse } from '@nythronix/proto/chat';

/** Two replicas of svc-chat, so that the gateway spreads every test's calls over both. */
export function startChatMesh(options: { ownStores?: boolean } = {}): Promise<TestMesh> {
  return startMesh({
    only: ['gateway', 'svc-chat', 'svc-audit'],
    replicas: { 'svc-chat': 2 },
    env: {
      NYX_OFFLINE_AFTER_SECS: '5',
      NYX_CREDENTIAL_CALLS_PER_SEC: '10000',
      NYX_ORGANIZATION_CALLS_PER_SEC: '10000',
    },
    ...options,
  });
}

export async function post(author: TestOperator, channel: { id: string }, text: string): Promise<Message> {
  const request = { requestId: randomUUID(), channel: channel.id, text };
  return (await author.client(ChannelServiceDefinition).sendMessage(request)).message!;
}

export async function historyOf(reader: TestOperator, channel: { id: string }): Promise<Message[]> {
  return (await reader.client(ChannelServiceDefinition).listMessages({ channel: channel.id, pageSize: 500 })).messages;
}

/** Reads a subscription up to and with the first response that passes, and leaves it open. */
export async function readUntil(
  stream: AsyncIterator<SubscribeResponse>,
  isLast: (response: SubscribeResponse) => boolean,
): Promise<SubscribeResponse[]> {
  const responses: SubscribeResponse[] = [];
  for (let next = await stream.next(); !next.done; next = await stream.next()) {
    responses.push(next.value);
    if (isLast(next.value)) return responses;
  }
  throw new Error('The subscription ended.');
}

export const isCaughtUp = ({ message, live, channel }: SubscribeResponse): boolean => !message && !live && !channel;
export const messagesIn = (responses: SubscribeResponse[]): Message[] =>
  responses.flatMap(({ message }) => message ?? []);
export const sequencesOf = (messages: Message[]): number[] => messages.map(({ sequence }) => sequence);
export const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);
