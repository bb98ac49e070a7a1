import { invalid, notFound } from '@nythronix/kit/common/errors';
import { parseSelector } from '@nythronix/kit/common/labels';
import type { EntityManager } from 'typeorm';
import { listMachines, type StoredMachine } from '../../store/machines.ts';
import type { Asker } from '../askers.ts';

export const MAX_FLEET_SIZE = 1000;

/** The machines within the asker's reach that a selector matches now, by name. */
export async function selectMachines(manager: EntityManager, asker: Asker, selector: string): Promise<StoredMachine[]> {
  const wanted = parseSelector(selector);
  // A slip such as a lone comma must not aim at everything.
  if (Object.keys(wanted).length === 0 && selector.trim() !== '*') {
    throw invalid(
      'label.invalid',
      'The selector names no label. Write, for example, role=web, or * for every machine.',
    );
  }
  const { organizationId, reach } = asker;
  const machines = await listMachines(manager, {
    organizationId,
    selectors: [wanted, reach],
    limit: MAX_FLEET_SIZE + 1,
  });
  if (machines.length === 0) {
    throw notFound(
      'machine.not_found',
      `No machine matches ${selector.trim()}. List the machines to see their labels.`,
    );
  }
  if (machines.length > MAX_FLEET_SIZE) {
    throw invalid(
      'fleet.too_large',
      `More than ${MAX_FLEET_SIZE} machines match ${selector.trim()}. Add a label to it.`,
    );
  }
  return machines;
}
