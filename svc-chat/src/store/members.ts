import { columns } from '@nythronix/kit/service/store/columns';
import { Table } from '@nythronix/kit/service/store/table';
import { type EntityManager, EntitySchema } from 'typeorm';
import type { ChannelRow } from './channels.ts';
import type { WorkerRow } from './workers.ts';

/** Why a worker takes no new task in a channel. */
export type Obstacle = 'paused' | 'stopped' | 'offline';

export interface MemberRow {
  channelId: string;
  workerId: string;
  organizationId: string;
  /** The earliest to join is the lead. */
  joinedSequence: number;
  paused: boolean;
  /** Empty when it is idle. Being one column, it allows one task at a time. */
  runningTaskId: string;
  /** What the channel was last told that its messages wait for. */
  toldObstacle: Obstacle | '';
}

/** A worker's place in a channel. */
export interface Seat extends MemberRow {
  worker: Pick<WorkerRow, 'id' | 'name' | 'nameKey' | 'online' | 'desiredState'>;
}
export interface Membership extends MemberRow {
  channel: Pick<ChannelRow, 'id' | 'name'>;
}

const { key, text, boolean, bigint } = columns;

export const memberEntity = new EntitySchema<MemberRow>({
  name: 'chat_members',
  columns: {
    channelId: key,
    workerId: key,
    organizationId: text,
    joinedSequence: bigint,
    paused: boolean,
    runningTaskId: text,
    toldObstacle: text,
  },
});

const members = new Table(memberEntity);

/** Each channel's lead comes before its other workers. */
export async function findSeats(manager: EntityManager, organizationId: string, channelIds: string[]): Promise<Seat[]> {
  if (channelIds.length === 0) return [];
  const rows = await manager.query<Record<string, unknown>[]>(
    `SELECT seat.*, name, name_key, online, desired_state FROM chat_members seat JOIN chat_workers ON id = worker_id
     WHERE seat.organization_id = ? AND channel_id IN (?) ORDER BY joined_sequence`,
    [organizationId, channelIds],
  );
  return rows.map((row) => {
    const { worker_id: id, name, name_key: nameKey, online, desired_state: desiredState } = row;
    return { ...members.rowOf(row), worker: { id, name, nameKey, online: Boolean(online), desiredState } } as Seat;
  });
}

export async function findMemberships(
  manager: EntityManager,
  worker: Pick<WorkerRow, 'id' | 'organizationId'>,
): Promise<Membership[]> {
  const rows = await manager.query<{ channel_id: string; name: string }[]>(
    `SELECT seat.*, name FROM chat_members seat JOIN chat_channels ON id = channel_id
     WHERE seat.organization_id = ? AND worker_id = ?`,
    [worker.organizationId, worker.id],
  );
  return rows.map((row) => ({ ...members.rowOf(row), channel: { id: row.channel_id, name: row.name } }));
}

/** Changes the row and the object alike. */
export async function updateSeat(manager: EntityManager, seat: MemberRow, changes: Partial<MemberRow>): Promise<void> {
  await members.update(manager, changes, 'channel_id = ? AND worker_id = ?', [seat.channelId, seat.workerId]);
  Object.assign(seat, changes);
}
