export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

export function fromNow(durationMs: number): Date {
  return new Date(Date.now() + durationMs);
}
