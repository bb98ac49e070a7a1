import { type DescField, type DescMessage, type JsonObject, type JsonValue, ScalarType } from '@bufbuild/protobuf';
import { messageContracts } from '@nythronix/proto/contracts';
import type { Furnished } from './furnish.ts';
import { requestFor } from './requestFields.ts';

export interface Excess {
  /** What the refusal must say. */
  refusal: string;
  request: JsonObject;
}

/** For each limit on each field, a request that is one byte, item or unit past it and otherwise valid. */
export function pastLimits(message: DescMessage, own: Furnished, prefix = ''): Excess[] {
  const valid = () => requestFor(message, own, { also: [], path: [], value: '' });
  return message.fields.flatMap((field) => {
    const contract = messageContracts.get(`.${message.typeName}`)!.find(({ name }) => name === field.name)!;
    const { maxBytes = 256, maxItems = 100, max } = contract.rules;
    const name = prefix + field.name;
    const excesses: [string, JsonValue][] = [];
    const listOf = (item: JsonValue, count = 1) => Array.from({ length: count }, () => item);
    const shaped = (item: JsonValue) => (field.fieldKind === 'list' ? listOf(item) : item);
    const [long, tooLong] = ['x'.repeat(maxBytes + 1), `${name} is ${maxBytes + 1} bytes; the limit is ${maxBytes}.`];
    const tooMany = `${name} has ${maxItems + 1} items; the limit is ${maxItems}.`;

    if (field.fieldKind === 'map') {
      const keys = Array.from({ length: maxItems + 1 }, (_, index) => [`key${index}`, blankOf(field)]);
      excesses.push([tooMany, Object.fromEntries(keys)], [tooLong, { [long]: blankOf(field) }]);
    } else if (field.message !== message && field.message?.typeName.startsWith('nythronix.')) {
      for (const inner of pastLimits(field.message, own, `${name}.`))
        excesses.push([inner.refusal, shaped(inner.request)]);
    } else if (field.scalar === ScalarType.STRING || field.scalar === ScalarType.BYTES) {
      excesses.push([tooLong, shaped(field.scalar === ScalarType.BYTES ? btoa(long) : long)]);
    } else if (max !== undefined) {
      excesses.push([`${name} is ${max + 1}; the limit is ${max}.`, shaped(max + 1)]);
    }
    if (field.fieldKind === 'list') excesses.push([tooMany, listOf(blankOf(field), maxItems + 1)]);
    return excesses.map(([refusal, value]) => ({ refusal, request: { ...valid(), [field.name]: value } }));
  });
}

function blankOf(field: DescField): JsonValue {
  return field.message ? {} : field.scalar === ScalarType.STRING ? 'x' : 1;
}
