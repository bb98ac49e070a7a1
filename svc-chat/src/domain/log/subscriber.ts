import type { Channel, LiveUpdate, SubscribeResponse } from '@nythronix/proto/chat';
import type { SizedMessage } from '../../store/messages.ts';

export const MAX_QUEUED_BYTES = 2 ** 20;
/** What an entry costs beside its encoded bytes, so that many tiny ones are bounded too. */
const ENTRY_OVERHEAD_BYTES = 1024;

export interface Interest {
  readerId: string;
  /** For each followed channel, the last sequence number that the client has seen. */
  cursors: Map<string, number>;
  /** Also follow channels that are made later, from their start. */
  followsNewChannels: boolean;
  /** Those whose changes it is told of. */
  collections?: string[];
}

/**
 * What waits to be sent on one stream. A message is taken only if it is the next of its channel and there is room.
 * Otherwise the channel is marked as lagging, and its messages are read from the log when the client is ready.
 */
export class Subscriber {
  private readonly interest: Interest;
  private readonly queue: { response: SubscribeResponse; costBytes: number }[] = [];
  private readonly revised = new Map<string, Channel>();
  private readonly lagging = new Set<string>();
  private readonly changed = new Set<string>();
  private queuedBytes = 0;
  private resume = (): void => undefined;

  constructor(interest: Interest) {
    this.interest = interest;
  }

  offerMessage({ message, sizeBytes }: SizedMessage): void {
    const cursor = this.cursorIn(message.channelId);
    if (cursor === undefined || message.sequence <= cursor) return;
    if (message.sequence === cursor + 1 && this.enqueue({ message }, sizeBytes)) {
      this.interest.cursors.set(message.channelId, message.sequence);
    } else {
      this.noteHead(message.channelId, message.sequence);
    }
  }

  /** A client that is too slow misses it. */
  offerLive(live: LiveUpdate, sizeBytes: number): void {
    const isForReader = live.recipientId === '' || live.recipientId === this.interest.readerId;
    if (isForReader && this.cursorIn(live.channelId) !== undefined) this.enqueue({ live }, sizeBytes);
  }

  /** Only a channel's latest state is kept. */
  offerChannel(channel: Channel): void {
    if (this.cursorIn(channel.id) === undefined) return;
    this.revised.set(channel.id, channel);
    this.wake();
  }

  offerChanges(collections: string[]): void {
    for (const name of collections) if (this.interest.collections?.includes(name)) this.changed.add(name);
    if (this.changed.size > 0) this.wake();
  }

  /** Learns that a channel's log reaches at least this far. */
  noteHead(channelId: string, lastSequence: number): void {
    if (lastSequence <= (this.cursorIn(channelId) ?? Infinity)) return;
    this.lagging.add(channelId);
    this.wake();
  }

  takeResponse(): SubscribeResponse | undefined {
    for (const channel of this.revised.values()) {
      this.revised.delete(channel.id);
      return { channel };
    }
    if (this.changed.size > 0) {
      const collections = [...this.changed];
      this.changed.clear();
      return { changes: { collections } };
    }
    const next = this.queue.shift();
    this.queuedBytes -= next?.costBytes ?? 0;
    return next?.response;
  }

  /** The channel that has lagged longest. The caller reads on from the cursor, and offers what it finds. */
  takeLagging(): { channelId: string; after: number } | undefined {
    for (const channelId of this.lagging) {
      this.lagging.delete(channelId);
      return { channelId, after: this.cursorIn(channelId) ?? 0 };
    }
    return undefined;
  }

  /** Resolves at the next wake. Call it only when there is nothing to take. */
  sleep(): Promise<void> {
    return new Promise((resolve) => (this.resume = resolve));
  }

  wake(): void {
    this.resume();
  }

  private cursorIn(channelId: string): number | undefined {
    return this.interest.cursors.get(channelId) ?? (this.interest.followsNewChannels ? 0 : undefined);
  }

  private enqueue(response: SubscribeResponse, sizeBytes: number): boolean {
    if (this.queuedBytes >= MAX_QUEUED_BYTES) return false;
    const costBytes = sizeBytes + ENTRY_OVERHEAD_BYTES;
    this.queue.push({ response, costBytes });
    this.queuedBytes += costBytes;
    this.wake();
    return true;
  }
}
