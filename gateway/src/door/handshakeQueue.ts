const HANDSHAKES_PER_PASS = 4;
/** An agent gives up after 25 s, and a handshake with one that has gone is wasted. */
const LONGEST_WAIT_MS = 20_000;

export interface Arrival {
  begin(): void;
  drop(): void;
}

/**
 * A TLS handshake holds the process for milliseconds, and a whole fleet dials at once after a restart. Served as they
 * come, each would time out before its turn, and dial again for ever. So a few are served between the other work,
 * the newest first, since that caller is surely still there.
 */
export class HandshakeQueue {
  private readonly waiting: (Arrival & { sinceMs: number })[] = [];

  add(arrival: Arrival, sinceMs = Date.now()): void {
    if (this.waiting.push({ ...arrival, sinceMs }) === 1) setImmediate(() => this.pass());
  }

  private pass(): void {
    const cutOffMs = Date.now() - LONGEST_WAIT_MS;
    while (this.waiting[0] && this.waiting[0].sinceMs < cutOffMs) this.waiting.shift()?.drop();
    for (const arrival of this.waiting.splice(-HANDSHAKES_PER_PASS).reverse()) arrival.begin();
    if (this.waiting.length > 0) setImmediate(() => this.pass());
  }
}
