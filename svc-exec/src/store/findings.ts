import { columns } from '@nythronix/kit/service/store/columns';
import { digestOf } from '@nythronix/kit/client/ids';
import type { Session } from '@nythronix/kit/service/store/session';
import { EntitySchema, In, LessThan } from 'typeorm';

/** What an agent found a seeming read to need, such as `secret` for a link to a key. */
interface Finding {
  commandKey: string;
  machineId: string;
  categories: string[];
  time: Date;
}

export const findingEntity = new EntitySchema<Finding>({
  name: 'exec_findings',
  columns: { commandKey: columns.key, machineId: columns.key, categories: columns.json, time: columns.time },
});

export async function saveFinding(
  { manager }: Session,
  { command, machineId }: { command: string; machineId: string },
  categories: string[],
  time: Date,
): Promise<void> {
  const finding = { commandKey: digestOf(command.trim()), machineId, categories, time };
  await manager.upsert(findingEntity, finding, ['commandKey', 'machineId']);
}

export async function findCategories({ manager }: Session, command: string, machineIds: string[]): Promise<string[]> {
  const found = await manager.findBy(findingEntity, {
    commandKey: digestOf(command.trim()),
    machineId: In(machineIds),
  });
  return [...new Set(found.flatMap(({ categories }) => categories))];
}

export async function deleteFindings({ manager }: Session, before: Date): Promise<void> {
  await manager.delete(findingEntity, { time: LessThan(before) });
}
