/** The time of day. Rules take it from here, so that a test can set it. */
export interface Clock {
  now(): Date;
}

export const systemClock: Clock = { now: () => new Date() };

export function addMs(time: Date, durationMs: number): Date {
  return new Date(time.getTime() + durationMs);
}

export function fromNow(clock: Clock, durationMs: number): Date {
  return addMs(clock.now(), durationMs);
}

/** Negative for a time that is still to come. */
export function msSince(clock: Clock, time: Date): number {
  return clock.now().getTime() - time.getTime();
}
