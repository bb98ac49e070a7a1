import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import { EntitySchema } from 'typeorm';

const ONLY_ROW = 1;

export const supervisorEntity = new EntitySchema<{ id: number; lastPollTime: Date }>({
  name: 'chat_supervisor',
  columns: { id: { ...columns.integer, primary: true }, lastPollTime: columns.time },
});

export async function recordPoll({ manager, clock }: Session): Promise<void> {
  await manager.upsert(supervisorEntity, { id: ONLY_ROW, lastPollTime: clock.now() }, ['id']);
}

export async function lastPollTime({ manager }: Session): Promise<Date | undefined> {
  return (await manager.findOneBy(supervisorEntity, { id: ONLY_ROW }))?.lastPollTime;
}
