import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import type { CheckFailure } from '@nythronix/proto/chat';
import { EntitySchema } from 'typeorm';

/** A worker's latest check. */
export interface ModelCheckRow {
  workerId: string;
  id: string;
  deadline: Date;
  finished: boolean;
  failure: CheckFailure | null;
}

const { key, text, time, boolean, json } = columns;

export const modelCheckEntity = new EntitySchema<ModelCheckRow>({
  name: 'chat_model_checks',
  columns: { workerId: key, id: text, deadline: time, finished: boolean, failure: { ...json, nullable: true } },
});

export function findModelCheck({ manager }: Session, workerId: string): Promise<ModelCheckRow | null> {
  return manager.findOneBy(modelCheckEntity, { workerId });
}

export async function replaceModelCheck({ manager }: Session, check: ModelCheckRow): Promise<void> {
  await manager.upsert(modelCheckEntity, check, ['workerId']);
}

export async function finishModelCheck(
  { manager }: Session,
  { workerId, id, failure }: Pick<ModelCheckRow, 'workerId' | 'id' | 'failure'>,
): Promise<void> {
  await manager.update(modelCheckEntity, { workerId, id, finished: false }, { finished: true, failure });
}
