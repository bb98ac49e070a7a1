import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import { EntitySchema } from 'typeorm';

/** A request can arrive after its task's withdrawal, and must not leave a card that nobody waits for. */
interface EndedTask {
  organizationId: string;
  taskId: string;
}

export const endedTaskEntity = new EntitySchema<EndedTask>({
  name: 'approval_ended_tasks',
  columns: { organizationId: columns.key, taskId: columns.key },
});

export async function markTaskEnded({ manager }: Session, task: EndedTask): Promise<void> {
  await manager.createQueryBuilder().insert().into(endedTaskEntity).values(task).orIgnore().execute();
}

export function hasTaskEnded({ manager }: Session, task: EndedTask): Promise<boolean> {
  return manager.existsBy(endedTaskEntity, task);
}
