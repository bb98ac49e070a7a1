import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { atEndOfFile } from '@nythronix/e2e/cleanups';

/** A TCP load balancer on loopback, whose connections can be cut or stalled. */
export class Relay {
  readonly #ports: number[];
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer({ noDelay: true, pauseOnConnect: true }, (client) => this.#relay(client));
  #turn = 0;

  private constructor(ports: number[]) {
    this.#ports = ports;
  }

  static async start(ports: number[]): Promise<Relay> {
    const relay = new Relay(ports);
    await once(relay.#server.listen(0, '127.0.0.1'), 'listening');
    atEndOfFile(() => {
      relay.#server.close();
      relay.cut();
    });
    return relay;
  }

  get address(): string {
    return `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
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

  #relay(client: Socket): void {
    const port = this.#ports[this.#turn++ % this.#ports.length] ?? 0;
    const upstream = connect({ host: '127.0.0.1', port, noDelay: true });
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
