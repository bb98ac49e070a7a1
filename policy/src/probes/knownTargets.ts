import { type Objection, objection, quoted } from '../objection.ts';
import type { Phrase } from '../phrase.ts';
import { addressOf, isForbidden, isLoopback, isName, isWithin, plainHost, type Range, rangeOf } from './addresses.ts';
import type { Contact } from './contact.ts';
import { authorityOf, type HttpUrl, isStatusPath, parseHttpUrl } from './httpUrl.ts';
import { probeReason } from './reasons.ts';

/** An enrolled machine, at the address that the gateway saw or an admin set. */
export interface KnownMachine {
  name: string;
  address: string;
}

type Entry = { prefix: HttpUrl } | { range: Range } | { name: string; isExact: boolean; coversBelow: boolean };

function parseEntry(text: string): Entry | undefined {
  if (text.includes('://')) {
    const prefix = parseHttpUrl(text);
    return prefix && !prefix.query && !prefix.path.includes('*') && isHost(plainHost(prefix.host))
      ? { prefix }
      : undefined;
  }
  const host = plainHost(text);
  const range = rangeOf(host);
  if (range) return { range };
  const name = host.replace(/^\*?\./, '');
  // A single word names one host, or `com` would open most of the internet.
  return isName(name) ? { name, isExact: name === host, coversBelow: host.includes('.') } : undefined;
}

function isHost(host: string): boolean {
  return isName(host) || addressOf(host) !== undefined;
}

/** What is wrong with a target that an owner adds. */
export function targetProblem(text: string): Phrase | undefined {
  const entry = parseEntry(text);
  if (!entry) return probeReason('probe.entry.malformed');
  const host = 'prefix' in entry ? entry.prefix.host : 'range' in entry ? entry.range[0].toString() : entry.name;
  return isForbidden(host) ? probeReason('probe.entry.forbidden') : undefined;
}

export function forbiddenObjection({ host, url }: Contact, address = host): Objection {
  const why =
    address === host
      ? probeReason('probe.forbidden', { host: quoted(host) })
      : probeReason('probe.resolves_to_forbidden', { host: quoted(host), address });
  // A metadata service hands out the machine's cloud credentials.
  return { reason: why, categories: url ? ['secret', 'network'] : ['network'], overridesRules: true };
}

/** The hosts and URLs that a read may contact: loopback, enrolled machines, and what an owner has added. */
export class KnownTargets {
  private readonly added: readonly string[];
  private readonly machines: readonly KnownMachine[];
  private parsed?: Entry[];

  constructor(added: readonly string[], machines: readonly KnownMachine[]) {
    this.added = added;
    this.machines = machines;
  }

  /** Parsed on first use, since most commands contact nothing. */
  private get entries(): Entry[] {
    return (this.parsed ??= this.added.flatMap((text) => parseEntry(text) ?? []));
  }

  objectionTo(contact: Contact): Objection | undefined {
    const { url, isCustom } = contact;
    const host = plainHost(contact.host);
    if (isForbidden(host)) return forbiddenObjection(contact);
    if (!isHost(host)) return objection(probeReason('probe.odd_host', { host: quoted(contact.host) }), 'network');
    if (url && this.entries.some((entry) => 'prefix' in entry && isUnder(url, entry.prefix))) return undefined;

    const isKnown = this.knows(host);
    if (url && (isCustom || url.query || !isStatusPath(url.path))) {
      const prefix = `${url.scheme}://${authorityOf(url).toLowerCase()}${url.path}`;
      const found = objection(probeReason('probe.unknown_request', { url: quoted(prefix) }), 'network');
      // The root as a prefix would allow every path of the server, which is more than the card shows.
      return url.path === '/' || targetProblem(prefix) ? found : { ...found, unknownTarget: prefix };
    }
    if (isKnown) return undefined;
    return { ...objection(probeReason('probe.unknown_host', { host: quoted(host) }), 'network'), unknownTarget: host };
  }

  /** An enrolled machine's name is never looked up: it stands for this address. */
  machineAddress(host: string): string | undefined {
    return this.machines.find(({ name }) => name.toLowerCase() === host)?.address;
  }

  private knows(host: string): boolean {
    if (isLoopback(host)) return true;
    const address = addressOf(host);
    if (address) {
      return (
        this.machines.some((machine) => machine.address === address.toString()) ||
        this.entries.some((entry) => 'range' in entry && isWithin(address, [entry.range]))
      );
    }
    return (
      this.machineAddress(host) !== undefined ||
      this.entries.some(
        (entry) =>
          'name' in entry &&
          ((entry.isExact && host === entry.name) || (entry.coversBelow && host.endsWith(`.${entry.name}`))),
      )
    );
  }
}

function isUnder(url: HttpUrl, prefix: HttpUrl): boolean {
  const isSameServer =
    url.scheme === prefix.scheme && url.port === prefix.port && plainHost(url.host) === plainHost(prefix.host);
  return isSameServer && `${url.path}/`.startsWith(prefix.path.replace(/\/?$/, '/'));
}
