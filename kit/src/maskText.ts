export interface Masking {
  text: string;
  mask: string;
}

/** A copy of a message or row with the text replaced in every string and every run of bytes. */
export function maskText<Value>(value: Value, masking: Masking): Value {
  return masked(value, masking) as Value;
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
