import { refused } from '@nythronix/kit/common/errors';
import type { Principal } from '@nythronix/kit/service/principal';
import type { SubscribeRequest, SubscribeResponse } from '@nythronix/proto/chat';
import { collectionsReadBy } from '@nythronix/kit/service/changeNotices';
import { type ChannelHead, readHeads } from '../../store/channels.ts';
import { readRange, wasCutShort } from '../../store/messages.ts';
import { channelCatalog } from './lockedChannel.ts';
import { type FeedSources, OrganizationFeed, READ_AT_ONCE } from './organizationFeed.ts';
import { Subscriber } from './subscriber.ts';

const KEEP_ALIVE_MS = 15_000;

/** The open Subscribe streams of this replica. */
export class Subscriptions {
  private readonly sources: FeedSources;
  private readonly feeds = new Map<string, OrganizationFeed>();

  constructor(sources: FeedSources) {
    this.sources = sources;
  }

  async *follow(caller: Principal, request: SubscribeRequest, signal: AbortSignal): AsyncGenerator<SubscribeResponse> {
    const { organizationId } = caller;
    const heads = await readHeads(this.sources.database, organizationId);
    const cursors = startingCursors(request, heads);
    const subscriber = new Subscriber({
      readerId: caller.id,
      cursors,
      followsNewChannels: request.allChannels,
      collections: request.changes ? collectionsReadBy(caller) : [],
    });
    for (const { id, lastSequence } of heads) subscriber.noteHead(id, lastSequence);

    const feed = this.feeds.get(organizationId) ?? new OrganizationFeed(organizationId, heads, this.sources);
    this.feeds.set(organizationId, feed);
    feed.add(subscriber);
    try {
      yield* this.drain(organizationId, subscriber, signal);
    } finally {
      feed.subscribers.delete(subscriber);
      if (feed.subscribers.size === 0) {
        feed.close();
        this.feeds.delete(organizationId);
      }
    }
  }

  private async *drain(
    organizationId: string,
    subscriber: Subscriber,
    signal: AbortSignal,
  ): AsyncGenerator<SubscribeResponse> {
    let isKeepAliveDue = true;
    const timer = setInterval(() => {
      isKeepAliveDue = true;
      subscriber.wake();
    }, KEEP_ALIVE_MS);
    signal.addEventListener('abort', () => subscriber.wake(), { once: true });
    try {
      while (!signal.aborted) {
        const response = subscriber.takeResponse();
        const lagging = response ? undefined : subscriber.takeLagging();
        if (response) {
          yield response;
        } else if (lagging) {
          await this.catchUp(subscriber, { organizationId, ...lagging });
        } else if (isKeepAliveDue) {
          isKeepAliveDue = false;
          yield {};
        } else {
          await subscriber.sleep();
        }
      }
    } finally {
      clearInterval(timer);
    }
  }

  private async catchUp(
    subscriber: Subscriber,
    { after, ...log }: { organizationId: string; channelId: string; after: number },
  ): Promise<void> {
    const entries = await readRange(this.sources.database, log, { after, limit: READ_AT_ONCE });
    for (const entry of entries) subscriber.offerMessage(entry);
    if (wasCutShort(entries, READ_AT_ONCE)) subscriber.noteHead(log.channelId, after + entries.length + 1);
  }
}

function startingCursors({ cursors, allChannels }: SubscribeRequest, heads: ChannelHead[]): Map<string, number> {
  const ends = new Map(heads.map(({ id, lastSequence }) => [id, lastSequence]));
  for (const [channelId, cursor] of Object.entries(cursors)) {
    const end = ends.get(channelId) ?? channelCatalog.missing(channelId);
    if (cursor > end) {
      throw refused('channel.cursor_ahead', { end, cursor });
    }
  }
  return new Map([...(allChannels ? ends : []), ...Object.entries(cursors)]);
}
