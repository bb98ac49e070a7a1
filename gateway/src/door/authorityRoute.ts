import { answerText, type HttpRoute } from './httpRoute.ts';
import type { ServerCertificate } from './serverCertificate.ts';

/** The private CA, for gRPC clients that take a file and not a pinned code. */
export function authorityRoute({ authority }: ServerCertificate): HttpRoute {
  return {
    prefix: '/ca.pem',
    allowsPlainHttp: true,
    handle: (_request, response) =>
      authority
        ? answerText(response, 200, authority)
        : answerText(response, 404, 'This gateway has a public certificate, so clients need no CA file.'),
  };
}
