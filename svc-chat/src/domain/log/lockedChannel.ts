import { refused } from '@nythronix/kit/common/errors';
import { newId } from '@nythronix/kit/client/ids';
import type { AuditFact, Transaction } from '@nythronix/kit/service/store/transaction';
import type { Principal } from '@nythronix/kit/service/principal';
import { Message } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import { MemoryInternalServiceDefinition } from '@nythronix/proto/memory';
import { type ChannelRow, channelRows } from '../../store/channels.ts';
import { findMembers, type Member } from '../../store/members.ts';
import { insertMessage, type LogAddress } from '../../store/messages.ts';
import { Catalog } from '../catalog.ts';
import { topics } from '../topics.ts';
import { LockedThreads } from './lockedThreads.ts';

/** svc-memory hears of a channel's growth once in this many entries. */
const ACTIVITY_STRIDE = 20;

export const PRODUCT: Actor = { kind: 'ACTOR_KIND_SERVICE', id: 'chat', name: 'Nythronix', operatorId: '' };
export const channelCatalog = new Catalog('channel', channelRows);

export type Entry = Partial<Omit<Message, 'channelId' | 'sequence' | 'time' | 'startsThread'>>;
export interface EntryOptions {
  requestKey?: string;
  /** It counts as unread. By default speech does, and nothing else. */
  isNotable?: boolean;
}

export function requireActive(channel: ChannelRow): void {
  if (channel.archived) throw refused('channel.archived', { channel: channel.name });
}

/**
 * A channel whose row this transaction has locked. That one lock puts its log's entries in commit order with no gap,
 * and guards its members, its threads and the states of its tasks.
 */
export class LockedChannel implements LogAddress {
  readonly transaction: Transaction;

  readonly row: ChannelRow;
  readonly organizationId: string;
  readonly channelId: string;
  readonly threads: LockedThreads;
  private loadedMembers: Member[] | undefined;

  private constructor(transaction: Transaction, row: ChannelRow) {
    this.transaction = transaction;

    this.row = { ...row };
    this.organizationId = row.organizationId;
    this.channelId = row.id;
    this.threads = new LockedThreads(transaction, this);
  }

  /** Runs the work on a row that is already locked, and then stores what it did to the row. */
  static async edit<Result>(
    transaction: Transaction,
    locked: ChannelRow,
    work: (channel: LockedChannel) => Promise<Result>,
  ): Promise<Result> {
    const channel = new LockedChannel(transaction, locked);
    const result = await work(channel);
    await channel.threads.save();
    const { id, name, nameKey, archived, lastSequence, revision } = channel.row;
    if (name !== locked.name || archived !== locked.archived)
      await channelRows.update(transaction, id, { name, nameKey, archived });
    if (revision !== locked.revision || lastSequence !== locked.lastSequence)
      await channelRows.moveHead(transaction, channel.row);
    return result;
  }

  /** The lead comes first. */
  async members(): Promise<Member[]> {
    return (this.loadedMembers ??= await findMembers(this.transaction, this.organizationId, [this.channelId]));
  }

  async memberOf(workerId: string): Promise<Member | undefined> {
    return (await this.members()).find((member) => member.workerId === workerId);
  }

  membersChanged(): void {
    this.loadedMembers = undefined;
    this.revise();
  }

  /** Tells subscribers that the name, the members or their statuses changed. */
  revise(): void {
    this.row.revision += 1;
    this.transaction.wake(topics.channels(this.organizationId));
  }

  async append(entry: Entry, options: EntryOptions = {}): Promise<Message> {
    const { organizationId, channelId } = this;
    const thread = entry.threadId ? await this.threads.get(entry.threadId) : undefined;
    const sequence = ++this.row.lastSequence;
    const message = Message.fromPartial({
      id: newId(),
      author: PRODUCT,
      ...entry,
      channelId,
      sequence,
      startsThread: thread?.firstSequence === 0,
      time: this.transaction.clock.now(),
    });
    const { requestKey = null, isNotable = isSpeech(message) } = options;
    await insertMessage(this.transaction, message, { organizationId, requestKey, isNotable });
    if (thread) await this.threads.addEntry(message, isNotable);
    this.transaction.wake(topics.log(channelId), Buffer.from(Message.encode(message).finish()).toString('base64'));
    if (sequence % ACTIVITY_STRIDE === 0) for (const member of await this.members()) this.noteActivity(member.workerId);
    return message;
  }

  noteActivity(workerId: string): void {
    const activity = { workerId, channelId: this.channelId, lastSequence: this.row.lastSequence };
    this.transaction.send(MemoryInternalServiceDefinition, 'noteActivity', this.organizationId, activity);
  }

  audit(caller: Principal, fact: AuditFact): void {
    const details = { channel: this.row.name, ...fact.details };
    const { channelId } = this;
    this.transaction.audit(this.organizationId, caller, { subjectId: channelId, channelId, ...fact, details });
  }
}

function isSpeech(message: Message): boolean {
  return !(message.approval ?? message.execution ?? message.fleetRun ?? message.task ?? message.notice);
}
