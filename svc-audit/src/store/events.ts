import { columns } from '@nythronix/kit/service/store/columns';
import { Table } from '@nythronix/kit/service/store/table';
import type { Event, EventFilter } from '@nythronix/proto/audit';
import { Actor, type ActorKind } from '@nythronix/proto/common';
import { type EntityManager, EntitySchema } from 'typeorm';

interface EventRow extends Omit<Event, 'actor' | 'details'> {
  actorKind: ActorKind;
  actorId: string;
  actorName: string;
  actorOperatorId: string;
  details: string;
}

const { key, text, time, bigint } = columns;

export const eventEntity = new EntitySchema<EventRow>({
  name: 'audit_events',
  columns: {
    organizationId: key,
    sequence: { ...bigint, primary: true },
    id: text,
    time,
    action: text,
    actorKind: text,
    actorId: text,
    actorName: text,
    actorOperatorId: text,
    subjectId: text,
    channelId: text,
    machineId: text,
    details: text,
    detailsHash: text,
    previousHash: text,
    hash: text,
  },
});

const table = new Table(eventEntity);

export interface EventQuery {
  organizationId: string;
  filter?: EventFilter;
  order: 'ASC' | 'DESC';
  /** Start just past this sequence number, in that order. */
  cursor?: number;
  limit: number;
  /** Only events whose details hold one of these texts. */
  holding?: string[];
}

/** From the most selective to the least. Left to itself, the optimizer often walks the primary key. */
const FILTER_INDEXES = [
  ['subjectId', 'by_subject'],
  ['machineId', 'by_machine'],
  ['channelId', 'by_channel'],
  ['actorId', 'by_actor'],
  ['action', 'by_action'],
] as const;

const MAX_STRETCH_EVENTS = 50_000;

export async function findEvents(manager: EntityManager, query: EventQuery): Promise<Event[]> {
  const { organizationId, filter, order, cursor, limit, holding } = query;
  const conditions = FILTER_INDEXES.filter(([field]) => filter?.[field]);
  const select = manager.createQueryBuilder(eventEntity, 'event').where({ organizationId });
  for (const [field] of conditions) select.andWhere({ [field]: filter?.[field] });
  if (conditions[0]) select.useIndex(conditions[0][1]);
  if (filter?.since) select.andWhere('event.time >= :since', { since: filter.since });
  if (filter?.until) select.andWhere('event.time < :until', { until: filter.until });
  const stretch = await stretchOf(manager, query);
  if (stretch) select.andWhere('event.sequence BETWEEN :first AND :last', stretch);
  if (stretch && !conditions[0]) select.useIndex('PRIMARY');
  if (cursor !== undefined) select.andWhere(`event.sequence ${order === 'ASC' ? '>' : '<'} :cursor`, { cursor });
  if (holding) {
    const tests = holding.map((_, index) => `LOCATE(:json${index}, event.details) > 0`);
    const values = holding.map((text, index) => [`json${index}`, JSON.stringify(text).slice(1, -1)] as const);
    select.andWhere(`(${tests.join(' OR ')})`, Object.fromEntries(values));
  }
  return (await select.orderBy('event.sequence', order).limit(limit).getMany()).map(eventOf);
}

/**
 * The sequence numbers between which a period's events lie, so that a day long ago is not reached by way of all that
 * followed. Events can arrive late, so the ends of the period do not tell: all of it is read, unless it is too long.
 */
async function stretchOf(
  manager: EntityManager,
  { organizationId, filter }: EventQuery,
): Promise<{ first: number; last: number } | undefined> {
  if (!filter?.since && !filter?.until) return undefined;
  const [row] = await manager.query<Record<'first' | 'last' | 'events', string | null>[]>(
    `SELECT MIN(sequence) AS \`first\`, MAX(sequence) AS \`last\`, COUNT(*) AS events FROM (
      SELECT sequence FROM audit_events FORCE INDEX (by_time)
      WHERE organization_id = ? ${filter.since ? 'AND time >= ?' : ''} ${filter.until ? 'AND time < ?' : ''}
      LIMIT ${MAX_STRETCH_EVENTS}
    ) in_period`,
    [organizationId, filter.since, filter.until].filter(Boolean),
  );
  return Number(row?.events) < MAX_STRETCH_EVENTS ? { first: Number(row?.first), last: Number(row?.last) } : undefined;
}

export async function findStoredIds(manager: EntityManager, ids: string[]): Promise<Set<string>> {
  const rows = await manager.query<{ id: string }[]>('SELECT id FROM audit_events WHERE id IN (?)', [ids]);
  return new Set(rows.map(({ id }) => id));
}

export async function insertEvents(manager: EntityManager, events: Event[]): Promise<void> {
  const rows = events.map(({ actor = Actor.create(), details, ...fields }) => ({
    ...fields,
    actorKind: actor.kind,
    actorId: actor.id,
    actorName: actor.name,
    actorOperatorId: actor.operatorId,
    details: JSON.stringify(details),
  }));
  await table.insert(manager, rows);
}

export async function replaceDetails(manager: EntityManager, event: Event): Promise<void> {
  const details = JSON.stringify(event.details);
  await manager.update(eventEntity, { organizationId: event.organizationId, sequence: event.sequence }, { details });
}

function eventOf({ actorKind, actorId, actorName, actorOperatorId, ...row }: EventRow): Event {
  const actor = { kind: actorKind, id: actorId, name: actorName, operatorId: actorOperatorId };
  return { ...row, actor, details: detailsIn(row.details) };
}

/** A damaged row must still be listed, so that verification can name it. */
function detailsIn(stored: string): Record<string, string> {
  try {
    return Object.fromEntries(
      Object.entries(JSON.parse(stored) as object).map(([name, value]) => [name, String(value)]),
    );
  } catch {
    return { unreadable: stored };
  }
}
