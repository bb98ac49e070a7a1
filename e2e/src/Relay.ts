import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { atEndOfFile } from './cleanups.ts';

/** A TCP load balancer on loopback, whose connections can be cut or stalled. */
export class Relay {
  readonly #ports: number[];
  readonly #sockets = new Set<Socket>();
  readonly #server: Server;
  #turn = 0;

  /** The server is already listening, perhaps in another network namespace. */
  constructor(ports: number[], server: Server) {
    this.#ports = ports;
    this.#server = server.on('connection', (client) => this.#relay(client.setNoDelay().pause()));
    atEndOfFile(() => {
      server.close();
      this.cut();
    });
  }

  static async start(ports: number[]): Promise<Relay> {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    return new Relay(ports, server);
  }

  get address(): string {
    return `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Collects what clients send on later connections. Returns the way to read it, as Latin-1. */
  overhear(): () => string {
    let heard = '';
    this.#server.on('connection', (client) => client.on('data', (data: Buffer) => (heard += data.toString('latin1'))));
    return () => heard;
  }

  cut(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Stops the open connections from carrying anything, with no word to either end. Returns the way to undo it. */
  stall(): () => void {
    const stalled = [...this.#sockets];
    for (const socket of stalled) socket.cork();
    return () => stalled.forEach((socket) => socket.uncork());
  }

  /** A port that refuses is passed over. */
  #relay(client: Socket): void {
    const first = this.#turn++;
    const attempt = (tried: number): void => {
      if (tried === this.#ports.length) return void client.destroy();
      const port = this.#ports[(first + tried) % this.#ports.length] ?? 0;
      const upstream = connect({ host: '127.0.0.1', port, noDelay: true });
      once(upstream, 'connect').then(
        () => this.#join(client, upstream),
        () => attempt(tried + 1),
      );
    };
    attempt(0);
  }

  #join(client: Socket, upstream: Socket): void {
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      this.#sockets.add(from);
      from.pipe(to, { end: false });
      from.on('error', () => from.destroy());
      from.once('close', () => {
        this.#sockets.delete(from);
        if (to.writableCorked === 0) to.end(() => to.destroy());
      });
    }
  }
}
