import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type ClientHttp2Session, connect } from 'node:http2';
import { createConnection } from 'node:net';
import { connect as connectTls, createSecureContext } from 'node:tls';
import { KEY_EXCHANGES } from '@nythronix/kit/client/gatewayClient';
import { backoffMs } from '@nythronix/kit/client/retry';
import { pause } from '@nythronix/kit/client/running';
import { ConnectRequest, ConnectResponse, type Start } from '@nythronix/proto/exec';

// The real agent's timing.
const HEARTBEAT_MS = 10_000;
const SILENCE_MS = 25_000;
const STABLE_LINK_MS = 3000;

// Thousands share this process, beside the product. Checking the certificate would cost more than the gateway's half.
const TLS = {
  secureContext: createSecureContext({ ca: [], ecdhCurve: KEY_EXCHANGES }),
  rejectUnauthorized: false,
  ALPNProtocols: ['h2'],
};
const HEADER_BYTES = 5;
const HEARTBEAT = frameOf({ heartbeat: {} });

/**
 * An agent's link, on a TLS connection of its own. Bare HTTP/2 lets one process hold thousands. It runs nothing, and
 * answers every read at once with a line that no other machine prints, as `uptime` would.
 */
export class SimulatedAgent {
  isWelcomed = false;
  readonly #name: string;
  readonly #hello: Buffer;
  #session?: ClientHttp2Session;
  #isStopped = false;

  constructor(server: string, { name, credential }: { name: string; credential: string }) {
    const facts = { hostname: name, os: 'Debian GNU/Linux 12', architecture: 'x64', runAs: 'nyx-worker' };
    this.#name = name;
    this.#hello = frameOf({ hello: { facts, instanceId: randomUUID(), capabilities: ['guard'] } });
    void this.#redial(() =>
      dial(server).then(
        (session) => this.#hold(session, credential),
        () => undefined,
      ),
    );
  }

  stop(): void {
    this.#isStopped = true;
    this.#session?.destroy();
  }

  async #redial(hold: () => Promise<void>): Promise<void> {
    for (let attempt = 0; !this.#isStopped; attempt++) {
      const dialledAtMs = performance.now();
      await hold();
      if (performance.now() - dialledAtMs > STABLE_LINK_MS) attempt = 0;
      await pause(backoffMs(attempt, 250, 5000));
    }
  }

  async #hold(session: ClientHttp2Session, credential: string): Promise<void> {
    if (this.#isStopped) return session.destroy();
    this.#session = session.on('error', () => undefined);
    const stream = session.request({
      ':method': 'POST',
      ':path': '/nythronix.exec.v1.AgentService/Connect',
      'content-type': 'application/grpc',
      te: 'trailers',
      authorization: `Bearer ${credential}`,
    });
    const heartbeats = setInterval(() => stream.write(HEARTBEAT), HEARTBEAT_MS);
    const watchdog = setTimeout(() => session.destroy(), SILENCE_MS);
    stream.write(this.#hello);
    let unread = Buffer.alloc(0);
    stream.on('data', (chunk: Buffer) => {
      this.isWelcomed = true;
      watchdog.refresh();
      unread = Buffer.concat([unread, chunk]);
      while (unread.length >= HEADER_BYTES && unread.length >= HEADER_BYTES + unread.readUInt32BE(1)) {
        const end = HEADER_BYTES + unread.readUInt32BE(1);
        const { start } = ConnectResponse.decode(unread.subarray(HEADER_BYTES, end));
        if (start) stream.write(this.#resultOf(start));
        unread = unread.subarray(end);
      }
    });
    await new Promise((resolve) => stream.on('error', resolve).once('end', resolve).once('close', resolve));
    this.isWelcomed = false;
    clearInterval(heartbeats);
    clearTimeout(watchdog);
    session.destroy();
  }

  #resultOf({ executionId }: Start): Buffer {
    const stdout = Buffer.from(`${this.#name} up 41 days, 3:07, 0 users, load average: 0.31, 0.42, 0.40\n`);
    return frameOf({ result: { executionId, outcome: { stdout, outputBytes: stdout.length } } });
  }
}

/** TCP, then TLS, then HTTP/2, as grpc-js does it. So a dial that fails early costs little. */
async function dial(server: string): Promise<ClientHttp2Session> {
  const { origin, hostname, port } = new URL(`https://${server}`);
  const socket = createConnection({ host: hostname, port: Number(port), noDelay: true });
  await once(socket, 'connect');
  const secure = connectTls({ ...TLS, socket });
  const watchdog = setTimeout(() => secure.destroy(new Error('The server is silent.')), SILENCE_MS);
  await once(secure, 'secureConnect').finally(() => clearTimeout(watchdog));
  return connect(origin, { createConnection: () => secure });
}

function frameOf(message: Parameters<typeof ConnectRequest.create>[0]): Buffer {
  const body = ConnectRequest.encode(ConnectRequest.create(message)).finish();
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(body.length, 1);
  return Buffer.concat([header, body]);
}
