import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { atEndOfFile } from './cleanups.ts';

/** Passes connections on to a port on loopback, and can fail as a network does. */
export class Relay {
  readonly port: number;
  /** While set, bytes are lost and nothing is closed. */
  isSilent = false;
  /** All that clients sent, as Latin-1. */
  heard = '';
  #sockets = new Set<Socket>();

  static async to(targetPort: number): Promise<Relay> {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    return new Relay(server, targetPort);
  }

  constructor(server: Server, targetPort: number) {
    this.port = (server.address() as AddressInfo).port;
    server.on('connection', (near) => {
      const far = connect(targetPort, '127.0.0.1');
      near.on('data', (data: Buffer) => (this.heard += data.toString('latin1')));
      this.#pass(near, far);
      this.#pass(far, near);
    });
    atEndOfFile(() => {
      server.close();
      this.cut();
    });
  }

  cut(): void {
    for (const socket of this.#sockets) socket.destroy();
    this.#sockets.clear();
  }

  #pass(from: Socket, to: Socket): void {
    this.#sockets.add(from.setNoDelay());
    from.on('data', (data: Buffer) => this.isSilent || to.write(data));
    from.on('error', () => undefined).on('close', () => this.isSilent || to.end());
  }
}
