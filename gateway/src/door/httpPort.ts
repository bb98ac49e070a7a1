import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Logger } from '@nythronix/kit/client/log';
import type { Running } from '@nythronix/kit/client/running';
import type { Settings } from '../settings.ts';
import { answerText, type HttpRoute } from './httpRoute.ts';

const SAFETY_HEADERS = {
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  'x-frame-options': 'DENY',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
};
const REQUEST_TIMEOUT_MS = 60_000;
/** Longer than a proxy in front keeps an idle connection, or it would reuse one that is being closed. */
const KEEP_ALIVE_MS = 75_000;

const health: HttpRoute = { prefix: '/healthz', handle: (_request, response) => answerText(response, 200, 'ok') };

export async function openHttpPort(routes: HttpRoute[], settings: Settings, log: Logger): Promise<Running> {
  const publicUrl = settings.NYX_PUBLIC_URL;
  const headers = new Map(Object.entries(SAFETY_HEADERS));
  if (publicUrl.startsWith('https:')) headers.set('strict-transport-security', 'max-age=31536000');

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(headers);
    if (!request.url?.startsWith('/')) return answerText(response, 400, 'The request must name a path.');
    const url = new URL(publicUrl + request.url);
    const route = [health, ...routes].find(({ prefix }) => url.pathname.startsWith(prefix));
    return route ? route.handle(request, response, url) : answerText(response, 404, 'Not found.');
  }

  const server = createServer(
    {
      requestTimeout: REQUEST_TIMEOUT_MS,
      keepAliveTimeout: KEEP_ALIVE_MS,
      keepAlive: true,
      keepAliveInitialDelay: 20_000,
    },
    (request, response) => {
      answer(request, response).catch((err: unknown) => {
        log.error({ err }, 'an HTTP request failed');
        if (response.headersSent) response.destroy();
        else answerText(response, 500, "Something went wrong. The server's log has the cause.");
      });
    },
  );
  await once(server.listen(settings.NYX_PORT, settings.NYX_HOST), 'listening');

  return {
    async stop() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
