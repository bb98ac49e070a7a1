/** Finds a mask. A command that holds one would write the mask in the secret's place, so it is refused. */
export const MASK_PATTERN = /\[REDACTED:[a-z0-9-]+\]/;

/** What stands in output where a secret was, such as `[REDACTED:private-key]`. */
export function maskOf(kind: string): string {
  return `[REDACTED:${kind}]`;
}

/** Whether text holds a mask put there by a worker, by output redaction or by an owner. */
export function holdsMask(text: string): boolean {
  return /\[(redacted|masked)[^\]]*\]/i.test(text);
}
