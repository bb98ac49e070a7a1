import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { createServer as createTcpServer, type Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import type { Logger } from '@nythronix/kit/client/log';
import { repeat } from '@nythronix/kit/client/running';
import { HOUR_MS } from '../domain/durations.ts';
import type { Settings } from '../settings.ts';
import { answerText, type HttpRoute } from './httpRoute.ts';
import { turnAwayPlainHttp } from './plainHttp.ts';
import type { PublicPort } from './publicPort.ts';
import type { ServerCertificate } from './serverCertificate.ts';
import { HANDSHAKE_TIMEOUT_MS, sortByFirstByte } from './sortByFirstByte.ts';

const SAFETY_HEADERS = {
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  'x-frame-options': 'DENY',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
};
const HTTP_OPTIONS = {
  requestTimeout: 60_000,
  // Longer than a proxy in front keeps an idle connection, or it would reuse one that is being closed.
  keepAliveTimeout: 75_000,
};
const TCP_OPTIONS = { allowHalfOpen: true, noDelay: true, keepAlive: true, keepAliveInitialDelay: 20_000 };

const health: HttpRoute = {
  prefix: '/healthz',
  allowsPlainHttp: true,
  handle: (_request, response) => answerText(response, 200, 'ok'),
};

/** With a certificate it serves HTTPS, and still answers plain HTTP for redirects, probes and the installer. */
export async function openHttpPort(
  routes: HttpRoute[],
  certificate: ServerCertificate | undefined,
  settings: Settings,
  log: Logger,
): Promise<PublicPort> {
  const publicUrl = settings.NYX_PUBLIC_URL;
  const headers = new Map(Object.entries(SAFETY_HEADERS));
  const { protocol, port } = new URL(publicUrl);
  // It binds every port of the host, so from a side port it would lock people out of the host's other services.
  if (protocol === 'https:' && !port) headers.set('strict-transport-security', 'max-age=31536000');

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(headers);
    if (!request.url?.startsWith('/')) return answerText(response, 400, 'The request must name a path.');
    const url = new URL(publicUrl + request.url);
    const route = [health, ...routes].find(({ prefix }) => url.pathname.startsWith(prefix));
    if (!route) return answerText(response, 404, 'Not found.');
    const isSafe = route.allowsPlainHttp === true || request.socket instanceof TLSSocket;
    if (isSafe || !turnAwayPlainHttp(request, response, settings)) return route.handle(request, response, url);
  }

  function onRequest(request: IncomingMessage, response: ServerResponse): void {
    answer(request, response).catch((err: unknown) => {
      log.error({ err }, 'an HTTP request failed');
      if (response.headersSent) response.destroy();
      else answerText(response, 500, "Something went wrong. The server's log has the cause.");
    });
  }

  const plain = createServer(HTTP_OPTIONS, onRequest);
  const tlsOptions = { ...(await certificate?.current()), handshakeTimeout: HANDSHAKE_TIMEOUT_MS };
  const secure = certificate && createSecureServer({ ...HTTP_OPTIONS, ...tlsOptions }, onRequest);
  const sockets = new Set<Socket>();
  const listener = createTcpServer(TCP_OPTIONS, (socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    if (!secure) return void plain.emit('connection', socket);
    sortByFirstByte(socket, (isTls) => {
      (isTls ? secure : plain).emit('connection', socket);
      if (!isTls) socket.resume();
    });
  });
  await once(listener.listen(settings.NYX_PORT, settings.NYX_HOST), 'listening');
  listener.on('error', (err) => log.error({ err }, 'cannot accept a connection'));
  // Node enforces a server's time limits only after this event.
  for (const server of [plain, secure]) server?.emit('listening');
  const renewal =
    secure &&
    repeat({ name: "renewing the cabinet's certificate", intervalMs: HOUR_MS, log }, async () =>
      secure.setSecureContext(await certificate.current()),
    );

  return {
    async stop(drained) {
      const closed = once(listener.close(), 'close');
      await drained;
      for (const socket of sockets) socket.destroy();
      await Promise.all([closed, renewal?.stop()]);
    },
  };
}
