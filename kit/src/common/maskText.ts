export interface Masking {
  text: string;
  mask: string;
}

/** The text as it reads inside a JSON string, such as a skill call's arguments, and as it is. */
function spellingsOf({ text, mask }: Masking): Masking[] {
  const escaped = (value: string): string => JSON.stringify(value).slice(1, -1);
  const plain = { text, mask };
  return escaped(text) === text ? [plain] : [{ text: escaped(text), mask: escaped(mask) }, plain];
}

/** What to search stored rows for. */
export function textsOf(masking: Masking): string[] {
  return spellingsOf(masking).map(({ text }) => text);
}

/** A copy of a message or row with each spelling of the text replaced in every string and every run of bytes. */
export function maskText<Value>(value: Value, masking: Masking): Value {
  return spellingsOf(masking).reduce<unknown>(masked, value) as Value;
}

function masked(value: unknown, masking: Masking): unknown {
  if (typeof value === 'string') return value.split(masking.text).join(masking.mask);
  if (value instanceof Uint8Array) {
    // Latin-1 maps bytes to characters one to one, so binary output survives.
    const bytesAsText = (data: Uint8Array | string): string => Buffer.from(data).toString('latin1');
    return Buffer.from(bytesAsText(value).split(bytesAsText(masking.text)).join(bytesAsText(masking.mask)), 'latin1');
  }
  if (Array.isArray(value)) return value.map((item) => masked(item, masking));
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, masked(item, masking)]));
}
