import { type Labels, matchesSelector } from '@nythronix/kit/common/labels';
import type { Session } from '@nythronix/kit/service/store/session';
import { addressOf, isForbidden, isLoopback } from '@nythronix/policy/probes/addresses';
import type { Classification, KnownMachine } from '@nythronix/proto/approval';
import { type MachineOutline, nameKeyOf, outlineMachines } from '../../store/machines.ts';

/** An address in the one spelling that is stored, or empty if it is none that a probe may reach. */
export function probeAddressOf(text = ''): string {
  const address = addressOf(text.trim().replace(/^::ffff:(?=\d+\.)/i, ''))?.toString() ?? '';
  return isForbidden(address) ? '' : address;
}

/** The machines within reach that have an address of their own. */
export function knownAmong(machines: MachineOutline[], reach: Labels): KnownMachine[] {
  const seenCounts = new Map<string, number>();
  for (const { seenAddress } of machines) seenCounts.set(seenAddress, (seenCounts.get(seenAddress) ?? 0) + 1);
  return machines.flatMap(({ name, labels, address: set, seenAddress }) => {
    // A shared address is that of a NAT or a proxy, and loopback would lead each machine to itself.
    const address = set || (seenCounts.get(seenAddress) === 1 && !isLoopback(seenAddress) ? seenAddress : '');
    return address && matchesSelector(labels, reach) ? { name, address } : [];
  });
}

/** The machines among the hosts that keep a probe from being a read. Any other command costs no statement. */
export async function findProbedMachines(
  session: Session,
  organizationId: string,
  reach: () => Labels | Promise<Labels>,
  classification: Classification | undefined,
): Promise<KnownMachine[]> {
  const targets = classification?.unknownTargets ?? [];
  if (targets.length === 0) return [];
  const hosts = targets.map((target) => probeAddressOf(target) || target);
  const known = knownAmong(await outlineMachines(session, organizationId), await reach());
  return known.filter(({ name, address }) => hosts.includes(nameKeyOf(name)) || hosts.includes(address));
}
