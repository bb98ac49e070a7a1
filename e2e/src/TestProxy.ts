import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { pipeline } from 'node:stream';
import { atEndOfFile } from './cleanups.ts';

/** An HTTP proxy that alone knows the names under .test, all of which are on loopback. It refuses any other. */
export class TestProxy {
  /** Each host:port that it was asked for. */
  readonly tunnels: string[] = [];
  url = '';

  static async start(): Promise<TestProxy> {
    const proxy = new TestProxy();
    const server = createServer().on('connect', ({ url = '' }, client) => {
      proxy.tunnels.push(url);
      const [, port] = /\.test:(\d+)$/.exec(url) ?? [];
      if (!port) return void client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      pipeline(client, connect(Number(port), '127.0.0.1'), client, () => client.destroy());
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    atEndOfFile(() => void server.close());
    proxy.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return proxy;
  }
}
