import { columns } from '@nythronix/kit/service/store/columns';
import { namedColumns, type NamedRow } from '../namedRows.ts';

/** What alert hooks, schedules and notifiers share. */
export interface IntegrationRow extends NamedRow {
  channelId: string;
  createTime: Date;
  /** When it next has work to do. */
  dueTime: Date | null;
  problem: string;
}

const { text, time } = columns;
export const optionalTime = { ...time, nullable: true };
export const integrationColumns = {
  ...namedColumns,
  channelId: text,
  createTime: time,
  dueTime: optionalTime,
  problem: text,
};
