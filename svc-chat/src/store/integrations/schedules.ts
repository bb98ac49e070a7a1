import { columns } from '@nythronix/kit/service/store/columns';
import type { Actor } from '@nythronix/proto/common';
import { type EntityManager, EntitySchema } from 'typeorm';
import { integrationColumns, type IntegrationRow, optionalTime } from './integrationRows.ts';

/** It is paused if it has no due time. */
export interface ScheduleRow extends IntegrationRow {
  cron: string;
  text: string;
  author: Actor;
  lastTime: Date | null;
  lastMessageId: string;
}

const { text, json } = columns;

export const scheduleEntity = new EntitySchema<ScheduleRow>({
  name: 'chat_schedules',
  columns: { ...integrationColumns, cron: text, text, author: json, lastTime: optionalTime, lastMessageId: text },
});

export async function readTimeZone(manager: EntityManager, organizationId: string): Promise<string> {
  const [row] = await manager.query<{ time_zone: string }[]>(
    'SELECT time_zone FROM chat_time_zones WHERE organization_id = ?',
    [organizationId],
  );
  return row?.time_zone ?? 'UTC';
}
