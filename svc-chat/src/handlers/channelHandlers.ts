import type { Caller } from '@nythronix/kit/service/serve';
import type { ChannelServiceImplementation } from '@nythronix/proto/chat';
import type { Domain } from './domain.ts';
import { search } from '../domain/channels/search.ts';

export function channelHandlers({
  database,
  channels,
  messages,
  subscriptions,
}: Domain): ChannelServiceImplementation<Caller> {
  return {
    async createChannel(request, { principal }) {
      return { channel: await channels.create(principal, request) };
    },
    async listChannels(request, { principal }) {
      const { items, nextPageToken } = await channels.list(principal, request);
      return { channels: items, nextPageToken };
    },
    async getChannel({ channel }, { principal }) {
      return { channel: await channels.get(principal, channel) };
    },
    async updateChannel(request, { principal }) {
      return { channel: await channels.update(principal, request) };
    },
    async addWorker(request, { principal }) {
      return { channel: await channels.addWorker(principal, request) };
    },
    async removeWorker(request, { principal }) {
      return { channel: await channels.removeWorker(principal, request) };
    },
    async controlChannel(request, { principal }) {
      return { channel: await channels.control(principal, request) };
    },
    async sendMessage(request, { principal }) {
      return { message: await messages.send(principal, request) };
    },
    async listMessages(request, { principal }) {
      const { items, nextPageToken } = await messages.list(principal.organizationId, request);
      return { messages: items, nextPageToken };
    },
    async searchMessages(request, { principal }) {
      const { items, nextPageToken } = await search(database, principal.organizationId, request);
      return { messages: items, nextPageToken };
    },
    async markRead(request, { principal }) {
      await channels.markRead(principal, request);
      return {};
    },
    subscribe(request, { principal, signal }) {
      return subscriptions.follow(principal, request, signal);
    },
  };
}
