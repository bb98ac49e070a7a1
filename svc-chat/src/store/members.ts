import { columns } from '@nythronix/kit/columns';
import { type EntityManager, EntitySchema, In } from 'typeorm';
import { channelEntity, type ChannelRow } from './channels.ts';
import { workerEntity, type WorkerRow } from './workers.ts';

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

/** Each channel's lead comes before its other workers. */
export async function findSeats(manager: EntityManager, organizationId: string, channelIds: string[]): Promise<Seat[]> {
  const seats = await manager
    .createQueryBuilder(memberEntity, 'seat')
    .innerJoinAndMapOne('seat.worker', workerEntity.options.name, 'worker', 'worker.id = seat.workerId')
    .select(['seat', 'worker.id', 'worker.name', 'worker.nameKey', 'worker.online', 'worker.desiredState'])
    .where({ organizationId, channelId: In(channelIds) })
    .orderBy('seat.joinedSequence')
    .getMany();
  return seats as Seat[];
}

export async function findMemberships(
  manager: EntityManager,
  worker: Pick<WorkerRow, 'id' | 'organizationId'>,
): Promise<Membership[]> {
  const memberships = await manager
    .createQueryBuilder(memberEntity, 'seat')
    .innerJoinAndMapOne('seat.channel', channelEntity.options.name, 'channel', 'channel.id = seat.channelId')
    .select(['seat', 'channel.id', 'channel.name'])
    .where({ organizationId: worker.organizationId, workerId: worker.id })
    .getMany();
  return memberships as Membership[];
}

/** Changes the row and the object alike. */
export async function updateSeat(manager: EntityManager, seat: MemberRow, changes: Partial<MemberRow>): Promise<void> {
  await manager.update(memberEntity, { channelId: seat.channelId, workerId: seat.workerId }, changes);
  Object.assign(seat, changes);
}
