import type { Edit } from '@nythronix/proto/common';
import { type FieldContract, messageContracts } from '@nythronix/proto/contracts';
import { invalid } from '../common/errors.ts';
import { phrase, verbatim } from '../common/phrase.ts';

const DEFAULT_MAX_BYTES = 256;
const DEFAULT_MAX_ITEMS = 100;
/** A phrase may hold phrases, so the contracts alone do not bound a request's depth. */
const MAX_DEPTH = 16;
/** The phrases for the contracts' `hint` options. */
const PATTERN_HINTS = [phrase('pattern.name')];

/** Throws unless the message meets the rules that its contract gives each field. */
export function validateRequest(
  messageType: string,
  message: object,
  prefix = '',
  edit = (message as { edit?: Edit }).edit,
): void {
  if (prefix.split('.').length > MAX_DEPTH) throw invalid('request.too_large/depth', { limit: MAX_DEPTH });
  for (const field of messageContracts.get(messageType) ?? []) {
    const name = prefix + field.name;
    const value: unknown = Reflect.get(message, field.key);
    const items = itemsOf(field, value);
    const isKept = field.rules.editable && edit && !edit.fields.includes(field.name);
    if (field.rules.required && !isKept && items.every((item) => isBlank(field, item)))
      throw invalid('request.invalid/required', { field: name });

    const maxItems = field.rules.maxItems ?? DEFAULT_MAX_ITEMS;
    const count = field.shape === 'map' ? items.length / 2 : items.length;
    if (count > maxItems) throw invalid('request.too_large/items', { field: name, count, limit: maxItems });
    for (const item of items) validateItem(field, name, item, edit);
  }
}

function itemsOf(field: FieldContract, value: unknown): unknown[] {
  if (value === undefined) return [];
  if (field.shape === 'map') return Object.entries(value as object).flat();
  return field.shape === 'list' ? (value as unknown[]) : [value];
}

function isBlank(field: FieldContract, item: unknown): boolean {
  if (field.shape !== 'single') return false;
  if (field.isEnum) return String(item).endsWith('_UNSPECIFIED');
  return typeof item === 'string' ? item.trim() === '' : item === 0;
}

function validateItem({ rules, isEnum, messageType }: FieldContract, name: string, item: unknown, edit?: Edit): void {
  if (messageType) return validateRequest(messageType, item as object, `${name}.`, edit);
  if (isEnum && item === 'UNRECOGNIZED') throw invalid('request.invalid/unknown_value', { field: name });
  if (isEnum) return;

  if (typeof item === 'number') {
    if (item < 0) throw invalid('request.invalid/negative', { field: name });
    const limit = rules.max ?? Infinity;
    if (item > limit) throw invalid('request.invalid/above_limit', { field: name, value: item, limit });
  }
  if (typeof item === 'string' || item instanceof Uint8Array) {
    const [bytes, maxBytes] = [Buffer.byteLength(item), rules.maxBytes ?? DEFAULT_MAX_BYTES];
    if (bytes > maxBytes) throw invalid('request.too_large/bytes', { field: name, bytes, limit: maxBytes });
  }
  if (typeof item === 'string' && item !== '' && rules.pattern && !new RegExp(rules.pattern, 'u').test(item.trim())) {
    const allowed = PATTERN_HINTS.find(({ text }) => text === rules.hint) ?? verbatim(rules.hint ?? '');
    throw invalid('request.invalid/pattern', { field: name, allowed });
  }
}
