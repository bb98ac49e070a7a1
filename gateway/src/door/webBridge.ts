import type { IncomingHttpHeaders } from 'node:http';
import { forbidden } from '@nythronix/kit/common/errors';
import type { BrowserCookie } from './browserCookie.ts';
import type { Door } from './door.ts';
import { answerText, type HttpRoute } from './httpRoute.ts';
import { trailersOf } from './incomingCall.ts';
import { WebCall } from './webCall.ts';

/**
 * gRPC-Web for the cabinet. Three things each stop a forged request: the cookie is SameSite=Strict, no form can
 * send this content type and no preflight is granted, and a browser's word on where a call came from is checked.
 */
export function webBridge(door: Door, cookie: BrowserCookie, publicUrl: string): HttpRoute {
  return {
    prefix: '/api/',
    handle(request, response, url) {
      const { method, headers } = request;
      if (method !== 'POST' || !/^application\/grpc-web(\+proto)?$/.test(headers['content-type'] ?? '')) {
        return answerText(response, 415, 'This is gRPC-Web. POST application/grpc-web+proto.');
      }
      const call = new WebCall(request, response, url.pathname.slice('/api'.length), cookie.read(headers));
      if (isFromOwnPage(headers, publicUrl)) return door.admit(call);
      call.finish(trailersOf(forbidden('auth.cross_site', { url: publicUrl })));
    },
  };
}

function isFromOwnPage({ 'sec-fetch-site': site, origin, host }: IncomingHttpHeaders, publicUrl: string): boolean {
  if (site !== undefined) return site === 'same-origin';
  return origin === undefined || origin === publicUrl || origin === `http://${host}`;
}
