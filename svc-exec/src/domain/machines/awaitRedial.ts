import { pause } from '@nythronix/kit/client/running';
import { addMs } from '@nythronix/kit/common/clock';
import type { Database } from '@nythronix/kit/service/store/database';
import { findMachines, type StoredMachine } from '../../store/machines.ts';

/** When a gateway or a replica stops, as in an upgrade, its agents dial again within this time. */
const REDIAL_MS = 5000;
const POLL_MS = 100;

/** The machines as they are once those that have only just gone offline have had their time to return. */
export async function awaitRedial(database: Database, given: StoredMachine[]): Promise<StoredMachine[]> {
  const isExpected = ({ replicaId, revoked, lastSeenTime }: StoredMachine): boolean =>
    !replicaId && !revoked && lastSeenTime !== null && addMs(lastSeenTime, REDIAL_MS) > database.clock.now();
  const machines = new Map(given.map((machine) => [machine.id, machine]));
  let expected = given.filter(isExpected);
  for (let waitedMs = 0; expected[0] && waitedMs < REDIAL_MS; waitedMs += POLL_MS) {
    await pause(POLL_MS);
    const ids = expected.map(({ id }) => id);
    const found = await findMachines(database, expected[0].organizationId, ids);
    for (const machine of found) machines.set(machine.id, machine);
    expected = found.filter(isExpected);
  }
  return [...machines.values()];
}
