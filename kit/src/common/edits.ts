// Both ends of `common.v1.Edit`, which keeps one person's update from undoing another's.
import type { Edit } from '@nythronix/proto/common';
import { conflict, invalid } from './errors.ts';

/** A field's name in the contract: `timeZone` is `time_zone`. */
function fieldOf(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

function givenEntries(values: object): [string, unknown][] {
  return Object.entries(values).filter(([, value]) => value !== undefined);
}

/** The order of a map's keys does not count. */
export function isSameValue(a: unknown, b: unknown): boolean {
  const sorted = (_: string, value: unknown): unknown =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([x], [y]) => (x < y ? -1 : 1)))
      : value;
  return JSON.stringify(a, sorted) === JSON.stringify(b, sorted);
}

/** Names the fields that have a value in `changes`. With the record as it was read, it also expects those values. */
export function editOf(changes: object, read: object = {}): Edit {
  const keys = givenEntries(changes).map(([key]) => key);
  const known = givenEntries(read).filter(([key]) => keys.includes(key));
  return {
    fields: keys.map(fieldOf),
    expected: Object.fromEntries(known.map(([key, value]) => [fieldOf(key), JSON.stringify(value)])),
  };
}

/**
 * The record after an update. `given` has a key for every field that the update can change, and `stored` is read under
 * the lock that the write holds.
 */
export function applyEdit<Stored extends object, Key extends keyof Stored & string>(
  stored: Stored,
  given: { [Field in Key]: Stored[Field] | undefined },
  edit: Edit | undefined,
): Stored {
  if (!edit) return { ...stored, ...Object.fromEntries(givenEntries(given)) };
  const keys = new Map((Object.keys(given) as Key[]).map((key) => [fieldOf(key), key]));
  const after = { ...stored };
  for (const field of edit.fields) {
    const key = keys.get(field);
    if (!key) throw invalid('request.invalid/edit_field', { field, fields: [...keys.keys()].join(', ') });
    const value = given[key];
    if (value === undefined) throw invalid('request.invalid/edit_value', { field });
    after[key] = value;
  }
  const changed = Object.keys(edit.expected).filter((field) => {
    const expected = expectedValue(edit, field);
    const key = keys.get(field) as Key;
    // A repeat, or two people who want the same, loses nothing.
    return !isSameValue(stored[key], expected) && !isSameValue(stored[key], after[key]);
  });
  if (changed.length > 0) throw conflict('record.changed', { fields: changed.join(', ') });
  return after;
}

function expectedValue({ fields, expected }: Edit, field: string): unknown {
  const malformed = (): Error => invalid('request.invalid/edit_expected', { field });
  if (!fields.includes(field)) throw malformed();
  try {
    return JSON.parse(expected[field] ?? '');
  } catch {
    throw malformed();
  }
}
