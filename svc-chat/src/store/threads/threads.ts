import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Message, TaskState } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import { And, EntitySchema, In, IsNull, LessThan, MoreThan } from 'typeorm';

/** Its channel's lock guards it. Its title and conclusion are read from the log, so masking a text needs no copy found. */
export interface ThreadRow {
  id: string;
  organizationId: string;
  channelId: string;
  starterId: string;
  startedBy: Actor;
  /** The first worker to get a task in it, who answers a message that names nobody. */
  workerId: string;
  firstSequence: number;
  lastSequence: number;
  sourceSequence: number;
  titleSequence: number;
  conclusionSequence: number;
  /** How its last task ended. */
  outcome: TaskState;
  machineNames: string[];
  isCritical: boolean;
  /** Its alerts wait for their hook to give them a task. */
  isHeld: boolean;
  /** A person has written in it, taken it or reopened it, so only a person resolves it. */
  isAttended: boolean;
  owner: Actor | null;
  resolvedBy: Actor | null;
  resolveTime: Date | null;
  createTime: Date;
  changeTime: Date;
}

export interface ThreadFilter {
  organizationId: string;
  channelId?: string;
  ids: string[];
  openOnly: boolean;
}

const { key, text, boolean, bigint, time, json } = columns;

export const threadEntity = new EntitySchema<ThreadRow>({
  name: 'chat_threads',
  columns: {
    id: key,
    organizationId: text,
    channelId: text,
    starterId: text,
    startedBy: json,
    workerId: text,
    firstSequence: bigint,
    lastSequence: bigint,
    sourceSequence: bigint,
    titleSequence: bigint,
    conclusionSequence: bigint,
    outcome: text,
    machineNames: json,
    isCritical: boolean,
    isHeld: boolean,
    isAttended: boolean,
    owner: { ...json, nullable: true },
    resolvedBy: { ...json, nullable: true },
    resolveTime: { ...time, nullable: true },
    createTime: time,
    changeTime: time,
  },
});

export function findThread({ manager }: Session, organizationId: string, id: string): Promise<ThreadRow | null> {
  return manager.findOneBy(threadEntity, { organizationId, id });
}

export async function insertThread({ manager }: Session, row: ThreadRow): Promise<void> {
  await manager.insert(threadEntity, row);
}

export async function updateThread({ manager }: Session, { id, ...fields }: ThreadRow): Promise<void> {
  await manager.update(threadEntity, { id }, fields);
}

export async function insertThreadEntry({ manager }: Session, message: Message, isNotable: boolean): Promise<void> {
  const { channelId, sequence, threadId, startsThread, author } = message;
  await manager.query(
    'INSERT INTO chat_thread_entries (channel_id, sequence, thread_id, is_first, is_notable, author_id) VALUES (?)',
    [[channelId, sequence, threadId, startsThread, isNotable, author?.id ?? '']],
  );
}

/** The newest first. */
export function listThreads(
  { manager }: Session,
  { organizationId, channelId, ids, openOnly }: ThreadFilter,
  beforeId: string | undefined,
  take: number,
): Promise<ThreadRow[]> {
  const bounds = [...(ids.length > 0 ? [In(ids)] : []), ...(beforeId ? [LessThan(beforeId)] : [])];
  return manager.find(threadEntity, {
    where: {
      organizationId,
      ...(channelId && { channelId }),
      ...(openOnly && { resolveTime: IsNull() }),
      ...(bounds.length > 0 && { id: And(...bounds) }),
    },
    order: { id: 'DESC' },
    take,
  });
}

/** Outside archived channels. Those with a waiting card come first, then the critical, then the last changed. */
export function findOpenThreads({ manager }: Session, organizationId: string, limit: number): Promise<ThreadRow[]> {
  return manager
    .createQueryBuilder(threadEntity, 'thread')
    .where({ organizationId, resolveTime: IsNull() })
    .andWhere('NOT (SELECT archived FROM chat_channels WHERE id = thread.channel_id)')
    .orderBy(
      `EXISTS (SELECT 1 FROM chat_records WHERE channel_id = thread.channel_id AND is_open = TRUE AND kind = 'card'
         AND thread_id = thread.id)`,
      'DESC',
    )
    .addOrderBy('thread.isCritical', 'DESC')
    .addOrderBy('thread.changeTime', 'DESC')
    .limit(limit)
    .getMany();
}

export function findResolvedThreads(
  { manager }: Session,
  organizationId: string,
  since: Date,
  take: number,
): Promise<ThreadRow[]> {
  const where = { organizationId, resolveTime: MoreThan(since) };
  return manager.find(threadEntity, { where, order: { resolveTime: 'DESC' }, take });
}

/** The ids of a hook's or a schedule's threads, the newest first. */
export async function findStartedThreadIds(
  { manager }: Session,
  wanted: Pick<ThreadRow, 'starterId' | 'channelId' | 'isHeld'>,
  take: number,
): Promise<string[]> {
  const rows = await manager.find(threadEntity, { select: { id: true }, where: wanted, order: { id: 'DESC' }, take });
  return rows.map(({ id }) => id);
}

/** A hook's held threads in the order that they get tasks: the critical, then the oldest. */
export async function findHeldThreadIds({ manager }: Session, hookId: string, take: number): Promise<string[]> {
  const rows = await manager.find(threadEntity, {
    select: { id: true },
    where: { starterId: hookId, isHeld: true },
    order: { isCritical: 'DESC', id: 'ASC' },
    take,
  });
  return rows.map(({ id }) => id);
}

export async function releaseThreadsOf({ manager }: Session, hookId: string): Promise<void> {
  await manager.update(threadEntity, { starterId: hookId, isHeld: true }, { isHeld: false });
}
