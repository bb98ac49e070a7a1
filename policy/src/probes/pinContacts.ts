import type { Objection } from '../objection.ts';
import type { ReadSystem } from '../readSystem.ts';
import { addressOf, isForbidden, plainHost } from './addresses.ts';
import type { Contact, Pins } from './contact.ts';
import { forbiddenObjection, type KnownTargets } from './knownTargets.ts';

/**
 * Looks up, once, each name that a read would connect to. The program is then given the addresses, so a second answer
 * can't lead it elsewhere. The names must have been found to be known, since a look-up can carry data out.
 */
export async function pinContacts(
  contacts: readonly Contact[],
  targets: KnownTargets,
  system: Pick<ReadSystem, 'lookUp'>,
): Promise<Pins | Objection> {
  const pins = new Map<string, string[]>();
  for (const contact of contacts) {
    const host = plainHost(contact.host);
    if (contact.onlyLooksUp || pins.has(contact.host) || contact.host === 'localhost' || addressOf(host)) continue;
    const fixed = host === 'localhost' ? '127.0.0.1' : targets.machineAddress(host);
    const addresses = fixed ? [fixed] : await system.lookUp(contact.host);
    const forbidden = addresses.find(isForbidden);
    if (forbidden) return forbiddenObjection(contact, forbidden);
    pins.set(contact.host, addresses);
  }
  return pins;
}
