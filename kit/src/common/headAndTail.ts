/** Room for the line that marks the gap. */
const GAP_BYTES = 48;

/** Keeps both ends of a text that is too long: the start says what it is, and the end how it went. */
export function headAndTail(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const bytes = Buffer.from(text);
  const endBytes = Math.max(0, Math.floor((maxBytes - GAP_BYTES) / 2));
  const head = bytes.toString('utf8', 0, endBytes).replace(/\uFFFD$/, '');
  const tail = bytes.toString('utf8', bytes.length - endBytes).replace(/^\uFFFD+/, '');
  return `${head}\n[… ${bytes.length - 2 * endBytes} bytes left out …]\n${tail}`;
}
