import { columns } from '@nythronix/kit/service/store/columns';
import { type EntityManager, EntitySchema } from 'typeorm';

const ONLY_ROW = 1;

export const supervisorEntity = new EntitySchema<{ id: number; lastPollTime: Date }>({
  name: 'chat_supervisor',
  columns: { id: { ...columns.integer, primary: true }, lastPollTime: columns.time },
});

export async function recordPoll(manager: EntityManager): Promise<void> {
  await manager.upsert(supervisorEntity, { id: ONLY_ROW, lastPollTime: new Date() }, ['id']);
}

export async function lastPollTime(manager: EntityManager): Promise<Date | undefined> {
  return (await manager.findOneBy(supervisorEntity, { id: ONLY_ROW }))?.lastPollTime;
}
