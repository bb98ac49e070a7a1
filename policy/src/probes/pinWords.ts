import type { Call } from '../reads/rule.ts';
import type { Pins } from './contact.ts';

/** The address to give a program in place of a host, of the family that `-4` or `-6` asks for. */
export function pinOf(call: Call, pins: Pins, host: string): string {
  const addresses = pins.get(host) ?? [host];
  return addresses.find((address) => address.includes(':') === call.has('-6')) ?? addresses[0]!;
}

/** The command's words, with each operand mapped. */
export function mapOperands(call: Call, map: (operand: string, index: number) => string): string[] {
  return call.argv.map((word, position) => {
    const index = call.operandPositions.indexOf(position);
    return index < 0 ? word : map(word, index);
  });
}

/** The command's words, with each value of an option mapped. */
export function mapValues(call: Call, name: string, map: (value: string) => string): string[] {
  return call.argv.map((word, index) => {
    const { value } =
      call.given.find(({ option, position }) => position === index && option.names.includes(name)) ?? {};
    return value ? word.slice(0, -value.length) + map(value) : word;
  });
}
