import { columns } from '@nythronix/kit/service/store/columns';
import { digestOf } from '@nythronix/kit/client/ids';
import { type EntityManager, EntitySchema, In, LessThan } from 'typeorm';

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
  manager: EntityManager,
  { command, machineId }: { command: string; machineId: string },
  categories: string[],
): Promise<void> {
  const finding = { commandKey: digestOf(command.trim()), machineId, categories, time: new Date() };
  await manager.upsert(findingEntity, finding, ['commandKey', 'machineId']);
}

export async function findCategories(manager: EntityManager, command: string, machineIds: string[]): Promise<string[]> {
  const found = await manager.findBy(findingEntity, {
    commandKey: digestOf(command.trim()),
    machineId: In(machineIds),
  });
  return [...new Set(found.flatMap(({ categories }) => categories))];
}

export async function deleteFindings(manager: EntityManager, before: Date): Promise<void> {
  await manager.delete(findingEntity, { time: LessThan(before) });
}
