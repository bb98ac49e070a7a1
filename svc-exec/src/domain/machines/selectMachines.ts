import { invalid, notFound } from '@nythronix/kit/common/errors';
import { parseSelector } from '@nythronix/kit/common/labels';
import type { Session } from '@nythronix/kit/service/store/session';
import { listMachines, type StoredMachine } from '../../store/machines.ts';
import type { RequestContext } from '../requests/requestContext.ts';

export const MAX_FLEET_SIZE = 1000;

/** The machines within the requester's reach that a selector matches now, by name. */
export async function selectMachines(
  session: Session,
  context: RequestContext,
  selector: string,
): Promise<StoredMachine[]> {
  const wanted = parseSelector(selector);
  // A slip such as a lone comma must not aim at everything.
  if (Object.keys(wanted).length === 0 && selector.trim() !== '*') {
    throw invalid('label.invalid/empty_selector');
  }
  const { organizationId, reach } = context;
  const machines = await listMachines(session, {
    organizationId,
    selectors: [wanted, reach],
    limit: MAX_FLEET_SIZE + 1,
  });
  if (machines.length === 0) {
    throw notFound('machine.not_found/selector', { selector: selector.trim() });
  }
  if (machines.length > MAX_FLEET_SIZE) {
    throw invalid('fleet.too_large', { limit: MAX_FLEET_SIZE, selector: selector.trim() });
  }
  return machines;
}
