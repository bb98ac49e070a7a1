import type { IncomingMessage, ServerResponse } from 'node:http';
import { isLoopback } from '@nythronix/kit/client/gatewayClient';
import type { Settings } from '../settings.ts';
import { answerText } from './httpRoute.ts';

/**
 * Answers a request without TLS that would lead someone to send a password over a network, and returns whether it did.
 * It goes by the name that the browser asked for, since behind a container's published port no peer is on loopback.
 * It guards people against a mistake, and is no access control: a caller can send any header.
 */
export function turnAwayPlainHttp(request: IncomingMessage, response: ServerResponse, settings: Settings): boolean {
  const { NYX_PUBLIC_URL: publicUrl } = settings;
  if (settings.NYX_TLS_CABINET) {
    // A redirect would make a program seem to work while it sends its credential in clear.
    if (request.method === 'GET') response.writeHead(307, { location: publicUrl + request.url }).end();
    else answerText(response, 403, `This port takes HTTPS. Use ${publicUrl}.`);
    return true;
  }
  const { host = '', forwarded, 'x-forwarded-for': forwardedFor } = request.headers;
  if (settings.NYX_ALLOW_HTTP || isLoopback(host)) return false;

  const { protocol, host: publicHost } = new URL(publicUrl);
  const isFromProxy = Boolean(forwarded ?? forwardedFor) || host.toLowerCase() === publicHost;
  if (protocol === 'https:' && isFromProxy) return false;
  const advice =
    protocol === 'https:'
      ? `Open ${publicUrl}. A proxy in front must send X-Forwarded-For.`
      : 'On the server, set NYX_TLS_CABINET=true and an https:// NYX_PUBLIC_URL, or else NYX_ALLOW_HTTP=true.';
  answerText(response, 403, `This address is plain HTTP, so passwords would cross the network in clear. ${advice}`);
  return true;
}
