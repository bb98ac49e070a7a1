import type { Http2Session } from 'node:http2';

const PING_INTERVAL_MS = 12_000;

/** Drops a connection whose peer has not answered one ping by the time of the next. */
export function keepAlive(session: Http2Session): void {
  let isAnswered = true;
  const timer = setInterval(() => {
    if (!isAnswered || session.destroyed) return session.destroy();
    // A connection that is closing cannot be pinged, and still carries its last streams.
    if (session.closed) return;
    isAnswered = false;
    session.ping(() => (isAnswered = true));
  }, PING_INTERVAL_MS);
  session.once('close', () => clearInterval(timer));
}
