// Channels, workers and the like are made once for each request, and found by id or by name in any letter case.
import { columns } from '@nythronix/kit/service/store/columns';
import { type Page, type PageRequest, readPage } from '@nythronix/kit/service/paging';
import type { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { Session } from '@nythronix/kit/service/store/session';
import { type EntitySchema, type FindOptionsWhere, In, MoreThan, type QueryDeepPartialEntity } from 'typeorm';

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

/** The column that a reference is looked up in, and the value to look for. */
export function referenceOf(typed: string): { isId: boolean; key: string } {
  const key = nameKeyOf(typed);
  return { isId: looksLikeId(key), key };
}

export class NamedRows<Row extends NamedRow> {
  protected readonly entity: EntitySchema<Row>;

  constructor(entity: EntitySchema<Row>) {
    this.entity = entity;
  }

  /** By id or by name. */
  find({ manager }: Session, organizationId: string, reference: string, lock?: typeof FOR_UPDATE): Promise<Row | null> {
    const { isId, key } = referenceOf(reference);
    const where = { organizationId, [isId ? 'id' : 'nameKey']: key } as FindOptionsWhere<Row>;
    return manager.findOne(this.entity, { where, lock });
  }

  findByRequest({ manager }: Session, requestKey: string): Promise<Row | null> {
    return manager.findOneBy(this.entity, { requestKey } as FindOptionsWhere<Row>);
  }

  findByIds({ manager }: Session, ids: string[]): Promise<Row[]> {
    return manager.findBy(this.entity, { id: In(ids) } as FindOptionsWhere<Row>);
  }

  count({ manager }: Session, organizationId: string): Promise<number> {
    return manager.countBy(this.entity, { organizationId } as FindOptionsWhere<Row>);
  }

  /** In the order of their names. */
  page(
    { manager }: Session,
    organizationId: string,
    request: PageRequest,
    having: Partial<Row> = {},
  ): Promise<Page<Row>> {
    return readPage(request, {
      read: (cursor = '', limit) =>
        manager
          .createQueryBuilder(this.entity, 'named')
          .where({ ...having, organizationId, nameKey: MoreThan(cursor) })
          .orderBy('named.nameKey')
          .limit(limit)
          .getMany(),
      cursorOf: (row) => row.nameKey,
      bytesOf: (row) => Buffer.byteLength(JSON.stringify(row)),
    });
  }

  async insert({ manager }: Session, row: Row): Promise<void> {
    await manager.insert(this.entity, row as QueryDeepPartialEntity<Row>);
  }

  async update({ manager }: Session, id: string, changes: Partial<Row>): Promise<void> {
    await manager.update(this.entity, { id }, changes as QueryDeepPartialEntity<Row>);
  }

  async delete({ manager }: Session, id: string): Promise<void> {
    await manager.delete(this.entity, { id });
  }
}
