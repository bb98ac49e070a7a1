const BEGUN_PER_PASS = 4;
const MAX_AT_ONCE = 256;
/** A caller that is slow, or says nothing, must not keep others out. */
const LONGEST_TURN_MS = 1500;
/** An agent gives up after 25 s, and a handshake with one that has gone is wasted. */
const LONGEST_WAIT_MS = 20_000;

export interface Arrival {
  peer: string;
  begin(): void;
  drop(): void;
}

/**
 * A TLS handshake holds the process for milliseconds, and a whole fleet dials at once after a restart. Served as they
 * come, each would time out before its answer, and dial again for ever. So they are let in as fast as the services
 * answer them, a few between the other work, and the newest first, since that caller is surely still there.
 */
export class HandshakeQueue {
  private readonly waiting: (Arrival & { sinceMs: number })[] = [];
  private readonly turns = new Map<string, NodeJS.Timeout>();
  private isPassDue = false;

  add(arrival: Arrival, sinceMs = performance.now()): void {
    this.waiting.push({ ...arrival, sinceMs });
    this.passSoon();
  }

  /** For a peer whose first call has been answered, or that has hung up. */
  endTurn(peer: string): void {
    clearTimeout(this.turns.get(peer));
    if (this.turns.delete(peer)) this.passSoon();
  }

  private passSoon(): void {
    if (this.isPassDue || this.waiting.length === 0 || this.turns.size >= MAX_AT_ONCE) return;
    this.isPassDue = true;
    setImmediate(() => this.pass());
  }

  private pass(): void {
    this.isPassDue = false;
    const cutOffMs = performance.now() - LONGEST_WAIT_MS;
    while (this.waiting[0] && this.waiting[0].sinceMs < cutOffMs) this.waiting.shift()?.drop();
    const count = Math.min(BEGUN_PER_PASS, MAX_AT_ONCE - this.turns.size);
    for (const arrival of this.waiting.splice(-count).reverse()) {
      const { peer } = arrival;
      this.turns.set(peer, setTimeout(() => this.endTurn(peer), LONGEST_TURN_MS).unref());
      arrival.begin();
    }
    this.passSoon();
  }
}
