import type { ParsedCall } from '../reads/parseCall.ts';
import type { HttpUrl } from './httpUrl.ts';

/** A host that a read would reach or look up. The read runs only if the host is known. */
export interface Contact {
  /** A name or an address, as typed. */
  host: string;
  /** The program asks DNS about it, and does not connect to it. */
  onlyLooksUp?: boolean;
  /** The request, if it is HTTP. */
  url?: HttpUrl;
  /** Options add a query or a header to the request. */
  isCustom?: boolean;
}

/** The checked addresses of each name that a read connects to, by the name as typed. Addresses and `localhost` have none. */
export type Pins = ReadonlyMap<string, readonly string[]>;

/** The address to give a program in place of a host, of the family that `-4` or `-6` asks for. */
export function pinOf(call: ParsedCall, pins: Pins, host: string): string {
  const addresses = pins.get(host) ?? [host];
  return addresses.find((address) => address.includes(':') === call.has('-6')) ?? addresses[0]!;
}

/** The command's words, with each operand mapped. */
export function mapOperands(call: ParsedCall, map: (operand: string, index: number) => string): string[] {
  return call.argv.map((word, position) => {
    const index = call.operandPositions.indexOf(position);
    return index < 0 ? word : map(word, index);
  });
}

/** The command's words, with each value of an option mapped. */
export function mapValues(call: ParsedCall, name: string, map: (value: string) => string): string[] {
  return call.argv.map((word, index) => {
    const { value } =
      call.given.find(({ option, position }) => position === index && option.names.includes(name)) ?? {};
    return value ? word.slice(0, -value.length) + map(value) : word;
  });
}
