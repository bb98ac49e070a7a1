import { type Labels, matchesSelector } from '@nythronix/kit/common/labels';
import type { Session } from '@nythronix/kit/service/store/session';
import { addressOf, isForbidden, isLoopback, plainHost } from '@nythronix/policy/probes/addresses';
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

/** The machines that a command's probes may name. A command that needs no `network` costs no statement. */
export async function findProbedMachines(
  session: Session,
  organizationId: string,
  reach: () => Labels | Promise<Labels>,
  classification: Classification | undefined,
): Promise<KnownMachine[]> {
  if (classification?.verdict !== 'VERDICT_APPROVAL' || !classification.categories.includes('network')) return [];
  const texts = [...classification.unknownTargets, ...classification.stages.map(({ text }) => text)];
  return findNamedMachines(session, organizationId, await reach(), texts.join(' '));
}

/** The known machines whose name or address is a word of the text. */
export async function findNamedMachines(
  session: Session,
  organizationId: string,
  reach: Labels,
  text: string,
): Promise<KnownMachine[]> {
  const words = [...(text.match(/[\w.-]+/g) ?? []), ...(text.match(/[\da-f:]+/gi) ?? [])];
  const hosts = new Set([...new Set(words)].map((word) => probeAddressOf(word) || plainHost(word)));
  const known = knownAmong(await outlineMachines(session, organizationId), reach);
  return known.filter(({ name, address }) => hosts.has(nameKeyOf(name)) || hosts.has(address));
}
