import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type OutgoingHttpHeaders,
} from 'node:http2';
import { createConnection, type NetConnectOpts } from 'node:net';
import { keepAlive } from './keepAlive.ts';

const CONNECT_TIMEOUT_MS = 3000;
/**
 * An HTTP/2 server drops a connection on which 1,000 streams are cancelled in a burst, and everyone's calls with it.
 * So a connection takes only as many calls as it could afford to cancel.
 */
const CANCEL_BUDGET = 900;
/** Well short of running out of stream ids. */
const MAX_CALLS = 2 ** 29;
const WINDOW_BYTES = 8 * 2 ** 20;

/** One HTTP/2 connection to a replica of a service, shared by many calls. */
export class UpstreamConnection {
  readonly ready: Promise<unknown>;
  private readonly session: ClientHttp2Session;
  private open = 0;
  private cancelled = 0;
  private total = 0;

  constructor(target: NetConnectOpts, onClose: () => void) {
    this.session = connect('http://mesh', {
      createConnection: () => createConnection({ ...target, noDelay: true }),
      // Each stream is bounded by flow control. This cap would fail one caller's stream for another's backlog.
      maxSessionMemory: Number.MAX_SAFE_INTEGER,
      peerMaxConcurrentStreams: CANCEL_BUDGET,
    });
    const timer = setTimeout(() => this.session.destroy(new Error('It did not accept in time.')), CONNECT_TIMEOUT_MS);
    // The kernel also accepts connections that a stopping server will never read. Its settings show that it does.
    this.ready = new Promise((resolve, reject) => {
      this.session.once('remoteSettings', resolve).once('error', reject);
      this.session.once('close', () => reject(new Error('It closed the connection.')));
    }).finally(() => clearTimeout(timer));
    // Each of its streams reports the failure.
    this.session.on('error', () => undefined).once('close', onClose);
    this.session.once('connect', () => {
      // The event comes a tick after the connection, which may have timed out meanwhile.
      if (this.session.destroyed) return;
      this.session.setLocalWindowSize(WINDOW_BYTES);
      keepAlive(this.session);
    });
  }

  get hasRoom(): boolean {
    const isUsable = !this.session.closed && !this.session.destroyed;
    return isUsable && this.open + this.cancelled < CANCEL_BUDGET && this.total < MAX_CALLS;
  }

  async request(headers: OutgoingHttpHeaders): Promise<ClientHttp2Stream> {
    this.open++;
    this.total++;
    await this.ready;
    const stream = this.session.request(headers);
    // Whoever reads it sees a close with no trailers.
    stream.on('error', () => undefined);
    return stream.once('close', () => {
      if (stream.rstCode === constants.NGHTTP2_CANCEL) this.cancelled++;
      if (--this.open === 0 && !this.hasRoom) this.session.close();
    });
  }

  close(): void {
    this.session.destroy();
  }
}
