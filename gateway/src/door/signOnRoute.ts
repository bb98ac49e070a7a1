import type { IncomingMessage, ServerResponse } from 'node:http';
import { NyxError } from '@nythronix/kit/common/errors';
import type { Logger } from '@nythronix/kit/client/log';
import type { SignOnFlow } from '../domain/singleSignOn/signOnFlow.ts';
import { BrowserCookie } from './browserCookie.ts';
import { type CallLimits, strangerAt } from './callLimits.ts';
import { answerText, type HttpRoute } from './httpRoute.ts';
import type { VisitorReader } from './visitorHeaders.ts';

const START_PATH = '/sso/start';
const CALLBACK_PATH = '/sso/callback';
/** It travels in a cookie, and those hold 4 KB. */
const MAX_NEXT_LENGTH = 1500;
/** The codes that the sign-in page explains. It is told of any other as sso.provider_failed. */
const EXPLAINED = /^(sso\.(?!invalid)|auth\.deactivated)/;

export function signOnUrl(publicUrl: string, organizationId: string): string {
  return `${publicUrl}${START_PATH}?organization=${organizationId}`;
}

export function redirectUrl(publicUrl: string): string {
  return publicUrl + CALLBACK_PATH;
}

interface Parts {
  flow: SignOnFlow;
  sessionCookie: BrowserCookie;
  limits: CallLimits;
  visitorOf: VisitorReader;
  publicUrl: string;
  log: Logger;
}

/** The two addresses that a browser passes through in single sign-on. */
export function signOnRoute({ flow, sessionCookie, limits, visitorOf, publicUrl, log }: Parts): HttpRoute {
  // Lax, because the browser comes back from the provider's site.
  const attemptCookie = new BrowserCookie(publicUrl, 'nyx_sign_on', 'lax');

  async function step(request: IncomingMessage, response: ServerResponse, url: URL): Promise<void> {
    const visitor = visitorOf({ headers: request.headers, peerAddress: request.socket.remoteAddress ?? '' });
    response.once('close', await limits.enter(strangerAt(visitor.address)));
    if (url.pathname === START_PATH) {
      const next = ownPage(url.searchParams.get('next') ?? '/', publicUrl);
      const begun = await flow.begin(url.searchParams.get('organization') ?? '', next);
      return redirect(response, begun.url.href, [attemptCookie.holding(begun.sealedAttempt, begun.expiresAt)]);
    }
    const { token, expiresAt, next } = await flow.finish(attemptCookie.read(request.headers) ?? '', url, visitor);
    redirect(response, next, [attemptCookie.cleared(), sessionCookie.holding(token, expiresAt)]);
  }

  return {
    prefix: '/sso/',
    async handle(request, response, url) {
      if (![START_PATH, CALLBACK_PATH].includes(url.pathname)) return answerText(response, 404, 'Not found.');
      try {
        await step(request, response, url);
      } catch (error) {
        if (!(error instanceof NyxError)) throw error;
        if (error.code === 'request.rate_limited') return answerText(response, 429, error.message);
        log.info({ code: error.code, reason: error.message }, 'single sign-on refused');
        redirect(
          response,
          `${publicUrl}/sign-in/?error=${EXPLAINED.test(error.code) ? error.code : 'sso.provider_failed'}`,
        );
      }
    },
  };
}

function ownPage(next: string, publicUrl: string): string {
  const url = URL.canParse(next, publicUrl) ? new URL(next, publicUrl).href : '';
  return url.startsWith(`${publicUrl}/`) && url.length <= MAX_NEXT_LENGTH ? url : `${publicUrl}/`;
}

function redirect(response: ServerResponse, location: string, cookies: string[] = []): void {
  response.writeHead(303, { location, 'set-cookie': cookies, 'cache-control': 'no-store' }).end();
}
