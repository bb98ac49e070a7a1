/** The time of day. Rules take it from here, so that a test can set it. */
export interface Clock {
  now(): Date;
}

export const systemClock: Clock = { now: () => new Date() };

export function addMs(time: Date, durationMs: number): Date {
  return new Date(time.getTime() + durationMs);
}
