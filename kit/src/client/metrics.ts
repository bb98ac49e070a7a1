import { once } from 'node:events';
import { createServer } from 'node:http';
import { collectDefaultMetrics, register } from 'prom-client';
import type { Running } from './running.ts';

export { Counter, Gauge, Histogram } from 'prom-client';

export async function serveMetrics(listen: string): Promise<Running> {
  collectDefaultMetrics();
  const server = createServer((_request, response) => {
    register.metrics().then(
      (text) => response.setHeader('content-type', register.contentType).end(text),
      () => response.writeHead(500).end(),
    );
  });
  const colon = listen.lastIndexOf(':');
  await once(server.listen(Number(listen.slice(colon + 1)), listen.slice(0, colon)), 'listening');
  return {
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
