import ipaddr from 'ipaddr.js';
import { list } from '../list.ts';

export type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Range = [Address, number];

const rangesOf = (text: string): Range[] => list(text).map((range) => ipaddr.parseCIDR(range));

/** Link-local ranges, then the metadata services that clouds keep outside them. */
const FORBIDDEN = rangesOf(`169.254.0.0/16 fe80::/10 100.100.100.200/32 168.63.129.16/32 192.0.0.192/32 fd00:ec2::/32
  fd20:ce::254/128 fd00:c1::a9fe:a9fe/128 fd00:42::42/128 fd00:a9fe:a9fe::1/128`);
const FORBIDDEN_NAME = /^(metadata(\.google\.internal|\.goog|\.tencentyun\.com)?|instance-data(\..*)?)$/;
/** A connection to the unspecified address stays on the machine. */
const LOOPBACK = rangesOf('127.0.0.0/8 0.0.0.0/32 ::1/128');
/** IPv6 ranges whose last four bytes are an IPv4 address. */
const CARRIERS = rangesOf('::/96 ::ffff:0:0/96 ::ffff:0:0:0/96 64:ff9b::/96 64:ff9b:1::/48');
const SIX_TO_FOUR = rangesOf('2002::/16');
const NAME = /^(?=.{1,253}$)(\w[\w-]{0,62}\.)*(?!\d+$|0x[\da-f]*$)\w[\w-]{0,62}$/;

/** A host as it is compared: in lower case, with no final dot. Brackets go only from around IPv6, as in a URL. */
export function plainHost(host: string): string {
  return host.toLowerCase().replace(/^\[([^:]*:.*)\]$|\.$/, '$1');
}

export function isName(host: string): boolean {
  return NAME.test(host);
}

/** Only an address that every program reads alike: `010.0.0.1` is octal to some and decimal to others. */
export function addressOf(host: string): Address | undefined {
  const isPlain = /^[\da-f:]+$/i.test(host) ? ipaddr.IPv6.isValid(host) : ipaddr.IPv4.isValidFourPartDecimal(host);
  return isPlain ? ipaddr.process(host) : undefined;
}

export function rangeOf(text: string): Range | undefined {
  const [, host = '', bits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const address = addressOf(host);
  if (!address) return undefined;
  const size = address.toByteArray().length * 8;
  return Number(bits ?? size) <= size ? [address, Number(bits ?? size)] : undefined;
}

export function isWithin(address: Address, ranges: readonly Range[]): boolean {
  return ranges.some(([start, bits]) => start.kind() === address.kind() && address.match(start, bits));
}

export function isLoopback(host: string): boolean {
  const address = addressOf(host);
  return address ? isWithin(address, LOOPBACK) : host === 'localhost';
}

/** Whether it is link-local or a cloud's metadata service, in any spelling. */
export function isForbidden(host: string): boolean {
  const bare = plainHost(host)
    .replace(/^\[(.*)\]$/, '$1')
    .replace(/%.*/, '');
  if (!ipaddr.isValid(bare)) return FORBIDDEN_NAME.test(bare);
  const address = ipaddr.parse(bare);
  const bytes = address.toByteArray();
  const meanings = [address];
  if (isWithin(address, CARRIERS)) meanings.push(ipaddr.fromByteArray(bytes.slice(12)));
  if (isWithin(address, SIX_TO_FOUR)) meanings.push(ipaddr.fromByteArray(bytes.slice(2, 6)));
  return meanings.some((meaning) => isWithin(meaning, FORBIDDEN));
}

/** As it is written before a port. */
export function bracketed(address: string): string {
  return address.includes(':') ? `[${address}]` : address;
}
