import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import { EntitySchema } from 'typeorm';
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
  /** Its task in the main line, or empty. Being one column, it allows one there at a time. */
  runningTaskId: string;
  /** What the channel was last told that its messages wait for. */
  toldObstacle: Obstacle | '';
}

/** A worker's place in a channel. */
export interface Member extends MemberRow {
  worker: Pick<WorkerRow, 'id' | 'name' | 'nameKey' | 'online' | 'desiredState'>;
}
export interface Membership {
  channelId: string;
  channelName: string;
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

type RawMember = Omit<MemberRow, 'paused'> &
  Omit<Member['worker'], 'id' | 'online'> &
  Record<'paused' | 'online', number>;

/** Each channel's lead comes before its other workers. */
export async function findMembers(
  { manager }: Session,
  organizationId: string,
  channelIds: string[],
): Promise<Member[]> {
  if (channelIds.length === 0) return [];
  const rows = await manager.query<RawMember[]>(
    `SELECT channel_id AS channelId, worker_id AS workerId, membership.organization_id AS organizationId,
       joined_sequence AS joinedSequence, paused, running_task_id AS runningTaskId, told_obstacle AS toldObstacle,
       name, name_key AS nameKey, online, desired_state AS desiredState
     FROM chat_members membership JOIN chat_workers ON id = worker_id
     WHERE membership.organization_id = ? AND channel_id IN (?) ORDER BY joined_sequence`,
    [organizationId, channelIds],
  );
  return rows.map(({ name, nameKey, online, desiredState, ...row }) => ({
    ...row,
    joinedSequence: Number(row.joinedSequence),
    paused: Boolean(row.paused),
    worker: { id: row.workerId, name, nameKey, online: Boolean(online), desiredState },
  }));
}

export function findMemberships(
  { manager }: Session,
  worker: Pick<WorkerRow, 'id' | 'organizationId'>,
): Promise<Membership[]> {
  return manager.query<Membership[]>(
    `SELECT channel_id AS channelId, name AS channelName FROM chat_members membership JOIN chat_channels ON id = channel_id
     WHERE membership.organization_id = ? AND worker_id = ?`,
    [worker.organizationId, worker.id],
  );
}

/** Changes the row and the object alike. */
export async function updateMember(
  { manager }: Session,
  member: MemberRow,
  changes: Partial<MemberRow>,
): Promise<void> {
  await manager.update(memberEntity, { channelId: member.channelId, workerId: member.workerId }, changes);
  Object.assign(member, changes);
}

export async function insertMember({ manager }: Session, row: MemberRow): Promise<void> {
  await manager.insert(memberEntity, row);
}

export async function deleteMember({ manager }: Session, { channelId, workerId }: MemberRow): Promise<void> {
  await manager.delete(memberEntity, { channelId, workerId });
}
