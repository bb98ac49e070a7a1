import type { Logger } from '@nythronix/kit/client/log';
import type { Database } from '@nythronix/kit/service/store/database';
import type { Wakeups } from '@nythronix/kit/service/wakeups';
import { Message } from '@nythronix/proto/chat';
import { ALL_COLLECTIONS } from '@nythronix/kit/common/collections';
import { listenForChanges } from '@nythronix/kit/service/changeNotices';
import { type ChannelHead, channelRows, readHeads } from '../../store/channels.ts';
import { readRange, type SizedMessage, wasCutShort } from '../../store/messages.ts';
import { describeChannels } from './describeChannels.ts';
import { topics } from '../topics.ts';
import { listenForLive } from './liveUpdates.ts';
import type { Subscriber } from './subscriber.ts';

export const READ_AT_ONCE = 200;

export interface FeedSources {
  database: Database;
  wakeups: Wakeups;
  log: Logger;
}

interface Tail extends ChannelHead {
  isReading: boolean;
  mayHaveGrown: boolean;
}

/**
 * Reads each new entry of an organization's channels once, for all its subscribers on this replica.
 * Wake-ups make it quick, and a poll of the channels' heads makes up for any that are lost.
 */
export class OrganizationFeed {
  readonly subscribers = new Set<Subscriber>();
  private readonly organizationId: string;
  private readonly sources: FeedSources;
  private readonly tails = new Map<string, Tail>();
  private readonly stopListening: (() => void)[] = [];
  private readonly closing = new AbortController();

  constructor(organizationId: string, heads: ChannelHead[], sources: FeedSources) {
    this.organizationId = organizationId;
    this.sources = sources;
    for (const head of heads) this.track(head);
    this.stopListening.push(
      listenForLive(sources.wakeups, organizationId, (live, sizeBytes) => {
        for (const subscriber of this.subscribers) subscriber.offerLive(live, sizeBytes);
      }),
      listenForChanges(sources.wakeups, organizationId, (collections) => this.passChanges(collections)),
    );
    void this.watchChannels();
  }

  add(subscriber: Subscriber): void {
    this.subscribers.add(subscriber);
    for (const { id, lastSequence } of this.tails.values()) subscriber.noteHead(id, lastSequence);
  }

  close(): void {
    this.closing.abort();
    for (const stop of this.stopListening) stop();
  }

  private track(head: ChannelHead): Tail {
    const tail = { ...head, isReading: false, mayHaveGrown: false };
    this.tails.set(head.id, tail);
    this.stopListening.push(this.sources.wakeups.listen(topics.log(head.id), (payload) => this.hear(tail, payload)));
    return tail;
  }

  /** An entry that this replica has just committed need not be read back, if it is the next one. */
  private hear(tail: Tail, payload: string | undefined): void {
    const bytes = payload === undefined ? undefined : Buffer.from(payload, 'base64');
    const entry = bytes && { message: Message.decode(bytes), sizeBytes: bytes.length };
    if (entry?.message.sequence === tail.lastSequence + 1 && !tail.isReading) this.pass(tail, entry);
    else void this.readOn(tail);
  }

  private pass(tail: Tail, entry: SizedMessage): void {
    tail.lastSequence = entry.message.sequence;
    for (const subscriber of this.subscribers) subscriber.offerMessage(entry);
  }

  private passChanges(collections: string[]): void {
    for (const subscriber of this.subscribers) subscriber.offerChanges(collections);
  }

  private async watchChannels(): Promise<void> {
    for await (const _ of this.sources.wakeups.watch([topics.channels(this.organizationId)], this.closing.signal)) {
      // Without Redis nobody can say what changed, so anything may have.
      if (!this.sources.wakeups.isConnected) this.passChanges(ALL_COLLECTIONS);
      await this.compareHeads().catch(this.report);
    }
  }

  private async compareHeads(): Promise<void> {
    const { database } = this.sources;
    const heads = await readHeads(database, this.organizationId);
    if (this.closing.signal.aborted) return;
    const revised: [Tail, number][] = [];
    for (const { id, lastSequence, revision } of heads) {
      const tail = this.tails.get(id) ?? this.track({ id, lastSequence: 0, revision: 0 });
      if (lastSequence > tail.lastSequence) void this.readOn(tail);
      if (revision > tail.revision) revised.push([tail, revision]);
    }
    if (revised.length === 0) return;

    const rows = await channelRows.findByIds(
      database,
      revised.map(([tail]) => tail.id),
    );
    for (const channel of await describeChannels(database, rows)) {
      for (const subscriber of this.subscribers) subscriber.offerChannel(channel);
    }
    for (const [tail, revision] of revised) tail.revision = revision;
  }

  /** A wake-up during a read causes one more read, however many came. */
  private async readOn(tail: Tail): Promise<void> {
    tail.mayHaveGrown = true;
    if (tail.isReading) return;
    tail.isReading = true;
    while (tail.mayHaveGrown && !this.closing.signal.aborted) {
      tail.mayHaveGrown = false;
      await this.readOnce(tail).catch(this.report);
    }
    tail.isReading = false;
  }

  private async readOnce(tail: Tail): Promise<void> {
    const log = { organizationId: this.organizationId, channelId: tail.id };
    const entries = await readRange(this.sources.database, log, { after: tail.lastSequence, limit: READ_AT_ONCE });
    for (const entry of entries) this.pass(tail, entry);
    if (wasCutShort(entries, READ_AT_ONCE)) tail.mayHaveGrown = true;
  }

  private readonly report = (err: unknown): void => {
    if (!this.closing.signal.aborted)
      this.sources.log.warn({ err }, 'following channels failed; the next poll retries');
  };
}
