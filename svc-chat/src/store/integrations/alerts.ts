import { columns, messageColumn } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import { Alert } from '@nythronix/proto/chat';
import { EntitySchema, In, LessThan, MoreThan, Not } from 'typeorm';
import { integrationColumns, type IntegrationRow, IntegrationRows, optionalTime } from './integrationRows.ts';

export interface AlertHookRow extends IntegrationRow {
  secretHash: string;
  lastReceiveTime: Date | null;
  /** The start of the stretch of time that the two counts belong to. */
  windowTime: Date;
  windowTasks: number;
  windowAlerts: number;
  /** Not read. The column has no default, so a new row needs it. */
  lastTaskId: string;
}

export interface AlertRow {
  id: string;
  organizationId: string;
  hookId: string;
  /** Empty if it never fired here, or was stored before there were threads. */
  threadId: string;
  /** The same each time that one thing goes wrong. */
  identity: string;
  nameDigest: string;
  /** An alert is replaced when the same thing fires anew. */
  state: 'firing' | 'resolved' | 'replaced';
  /** It fires, and no task has it yet. */
  isHeld: boolean;
  /** Its entry in the channel's log. Zero if a storm kept it out. */
  sequence: number;
  repeatCount: number;
  /** When its sender last reported its present state. */
  reportTime: Date;
  alert: Alert;
}

const { key, text, integer, boolean, bigint, time } = columns;
const ROWS_AT_ONCE = 200;

export const alertHookEntity = new EntitySchema<AlertHookRow>({
  name: 'chat_alert_hooks',
  columns: {
    ...integrationColumns,
    secretHash: text,
    lastReceiveTime: optionalTime,
    windowTime: time,
    windowTasks: integer,
    windowAlerts: integer,
    lastTaskId: text,
  },
});

export const alertEntity = new EntitySchema<AlertRow>({
  name: 'chat_alerts',
  columns: {
    id: key,
    organizationId: text,
    hookId: text,
    threadId: text,
    identity: text,
    nameDigest: text,
    state: text,
    isHeld: boolean,
    sequence: bigint,
    repeatCount: integer,
    reportTime: time,
    alert: messageColumn(Alert),
  },
});

export const alertHookRows = new IntegrationRows(alertHookEntity);

export async function findLatest({ manager }: Session, hookId: string, identities: string[]): Promise<AlertRow[]> {
  return manager.findBy(alertEntity, { hookId, identity: In(identities), state: Not('replaced') });
}

export async function saveAlerts({ manager }: Session, rows: AlertRow[]): Promise<void> {
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) {
    await manager
      .createQueryBuilder()
      .insert()
      .into(alertEntity)
      .values(rows.slice(at, at + ROWS_AT_ONCE))
      .orUpdate(['state', 'is_held', 'sequence', 'repeat_count', 'report_time', 'alert'])
      .updateEntity(false)
      .execute();
  }
}

export type Holding = Pick<AlertRow, 'hookId' | 'threadId'>;

/** The first held alert of each name, oldest first, and how many share that name. */
export async function findHeldKinds(
  { manager }: Session,
  { hookId, threadId }: Holding,
  limit: number,
): Promise<{ example: Alert; count: number }[]> {
  const rows = await manager.query<{ alert: Buffer; count: string }[]>(
    `SELECT example.alert, kind.count FROM (
       SELECT MIN(id) AS id, COUNT(*) AS count FROM chat_alerts WHERE hook_id = ? AND thread_id = ? AND is_held = TRUE
       GROUP BY name_digest ORDER BY 1 LIMIT ?
     ) kind JOIN chat_alerts example ON example.id = kind.id ORDER BY kind.id`,
    [hookId, threadId, limit],
  );
  return rows.map(({ alert, count }) => ({ example: Alert.decode(alert), count: Number(count) }));
}

export function countHeldAlerts({ manager }: Session, holding: Holding | Pick<Holding, 'hookId'>): Promise<number> {
  return manager.countBy(alertEntity, { ...holding, isHeld: true });
}

/** The held alerts that stand in the log, in its order. */
export function findHeldPosted({ manager }: Session, holding: Holding, take: number): Promise<AlertRow[]> {
  const where = { ...holding, isHeld: true, sequence: MoreThan(0) };
  return manager.find(alertEntity, { where, order: { sequence: 'ASC' }, take });
}

export async function releaseHeldAlerts({ manager }: Session, holding: Holding): Promise<void> {
  await manager.update(alertEntity, { ...holding, isHeld: true }, { isHeld: false });
}

/** The oldest first. */
export function findThreadAlerts({ manager }: Session, threadId: string, take: number): Promise<AlertRow[]> {
  return manager.find(alertEntity, { where: { threadId }, order: { id: 'ASC' }, take });
}

/** By thread id. A thread with no alert is left out. */
export async function countThreadAlerts(
  { manager }: Session,
  threadIds: string[],
): Promise<Map<string, Record<'alertCount' | 'firingCount' | 'repeatCount', number>>> {
  const rows = await manager.query<Record<'id' | 'alerts' | 'firing' | 'repeats', string>[]>(
    `SELECT thread_id AS id, COUNT(*) AS alerts, SUM(state = 'firing') AS firing, SUM(repeat_count) AS repeats
     FROM chat_alerts WHERE thread_id IN (?) GROUP BY thread_id`,
    [threadIds],
  );
  return new Map(
    rows.map(({ id, alerts, firing, repeats }) => [
      id,
      { alertCount: Number(alerts), firingCount: Number(firing), repeatCount: Number(repeats) },
    ]),
  );
}

/** The newest first. */
export function listAlerts(
  { manager }: Session,
  wanted: { hookId: string; state?: AlertRow['state'] },
  beforeId: string | undefined,
  take: number,
): Promise<AlertRow[]> {
  return manager.find(alertEntity, {
    where: { ...wanted, ...(beforeId && { id: LessThan(beforeId) }) },
    order: { id: 'DESC' },
    take,
  });
}

export async function deleteAlertsOf({ manager }: Session, hookId: string): Promise<void> {
  await manager.delete(alertEntity, { hookId });
}

export async function deleteAlertsBefore({ manager }: Session, before: Date): Promise<void> {
  await manager.delete(alertEntity, { reportTime: LessThan(before) });
}
