// Channels, workers and the like are made once for each request, and found by id or by name in any letter case.
import { columns } from '@nythronix/kit/service/store/columns';
import { type Page, type PageRequest, readPage } from '@nythronix/kit/service/paging';
import type { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import { Table } from '@nythronix/kit/service/store/table';
import { type EntityManager, type EntitySchema, type FindOptionsWhere, MoreThan } from 'typeorm';

export interface NamedRow {
  id: string;
  organizationId: string;
  name: string;
  nameKey: string;
  requestKey: string;
  requestDigest: string;
}

const { key, text } = columns;
export const namedColumns = {
  id: key,
  organizationId: text,
  name: text,
  nameKey: text,
  requestKey: text,
  requestDigest: text,
};

export function looksLikeId(reference: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(reference);
}

/** A name as people type it, with or without the # of a channel or the @ of a worker. */
export function plainName(typed: string): string {
  return typed
    .normalize('NFC')
    .trim()
    .replace(/^[#@]\s*/, '')
    .replace(/\s+/g, ' ');
}

export function nameKeyOf(typed: string): string {
  return plainName(typed).toLowerCase();
}

const tables = new Map<object, unknown>();

function tableOf<Row extends NamedRow>(entity: EntitySchema<Row>): Table<Row> {
  if (!tables.has(entity)) tables.set(entity, new Table(entity));
  return tables.get(entity) as Table<Row>;
}

export async function findNamed<Row extends NamedRow>(
  manager: EntityManager,
  entity: EntitySchema<Row>,
  organizationId: string,
  reference: string,
  lock?: typeof FOR_UPDATE,
): Promise<Row | null> {
  const nameKey = nameKeyOf(reference);
  const where = `organization_id = ? AND ${looksLikeId(nameKey) ? 'id' : 'name_key'} = ?${lock ? ' FOR UPDATE' : ''}`;
  const [row] = await tableOf(entity).select(manager, where, [organizationId, nameKey]);
  return row ?? null;
}

export function pageByName<Row extends NamedRow>(
  manager: EntityManager,
  entity: EntitySchema<Row>,
  where: FindOptionsWhere<Row> & { organizationId: string },
  request: PageRequest,
): Promise<Page<Row>> {
  return readPage(request, {
    read: (cursor = '', limit) =>
      manager
        .createQueryBuilder(entity, 'named')
        .where({ ...where, nameKey: MoreThan(cursor) })
        .orderBy('named.nameKey')
        .limit(limit)
        .getMany(),
    cursorOf: (row) => row.nameKey,
    bytesOf: (row) => Buffer.byteLength(JSON.stringify(row)),
  });
}
