import { createHash } from 'node:crypto';
import { v7 } from 'uuid';

/** Ids sort by the time they were made, so they serve as cursors and keep indexes compact. */
export function newId(): string {
  return v7();
}

/** Sorts before every id made from that time on. */
export function firstIdAt(time: Date): string {
  return v7({ msecs: time.getTime() }).slice(0, 13);
}

/** SHA-256, in hex, of values that cannot run into each other. */
export function digestOf(...values: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(values)).digest('hex');
}

/** For a unique CHAR(64) column: one caller's request_id never collides with another's. */
export function requestKeyOf(caller: { organizationId: string; id: string }, requestId: string): string {
  return digestOf(caller.organizationId, caller.id, requestId);
}
