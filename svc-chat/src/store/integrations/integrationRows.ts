import type { Phrase } from '@nythronix/kit/common/phrase';
import { columns } from '@nythronix/kit/service/store/columns';
import type { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { Session } from '@nythronix/kit/service/store/session';
import { type FindOptionsWhere, LessThan } from 'typeorm';
import { namedColumns, type NamedRow, NamedRows } from '../namedRows.ts';

/** What alert hooks, schedules and notifiers share. */
export interface IntegrationRow extends NamedRow {
  channelId: string;
  createTime: Date;
  /** When it next has work to do. */
  dueTime: Date | null;
  problem: Phrase;
}

const { text, time } = columns;
export const optionalTime = { ...time, nullable: true };
export const integrationColumns = {
  ...namedColumns,
  channelId: text,
  createTime: time,
  dueTime: optionalTime,
  problem: columns.phrase,
};

export class IntegrationRows<Row extends IntegrationRow> extends NamedRows<Row> {
  /** For work that fell due, which has no caller to name an organization. */
  findById({ manager }: Session, id: string, lock?: typeof FOR_UPDATE): Promise<Row | null> {
    return manager.findOne(this.entity, { where: { id } as FindOptionsWhere<Row>, lock });
  }

  /** The earliest first. */
  findDue({ manager }: Session, before: Date, limit: number): Promise<Pick<IntegrationRow, 'id' | 'dueTime'>[]> {
    return manager
      .createQueryBuilder(this.entity, 'due')
      .select(['due.id', 'due.dueTime'])
      .where({ dueTime: LessThan(before) })
      .orderBy('due.dueTime')
      .limit(limit)
      .getMany();
  }
}
