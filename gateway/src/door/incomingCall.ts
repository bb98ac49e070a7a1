import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Readable, Writable } from 'node:stream';
import type { NyxError } from '@nythronix/kit/common/errors';
import { errorTrailers, wireMessage } from '@nythronix/kit/service/errorTrailers';

/** A call from outside, by gRPC or gRPC-Web. Both carry messages in the same frames. */
export interface IncomingCall {
  path: string;
  headers: IncomingHttpHeaders;
  peerAddress: string;
  token: string | undefined;
  isFromBrowser: boolean;
  request: Readable;
  /** Emits 'close' when the call is over, however it ended. */
  response: Writable;
  begin(headers: OutgoingHttpHeaders): void;
  /** False: wait for the response's 'drain'. */
  write(chunk: Buffer): boolean;
  /** Does nothing if the call is over. */
  finish(trailers: OutgoingHttpHeaders): void;
}

export function bearerTokenOf({ authorization = '' }: IncomingHttpHeaders): string | undefined {
  return authorization.replace(/^bearer\b/i, '').trim() || undefined;
}

export function trailersOf(error: NyxError): OutgoingHttpHeaders {
  const details = Object.entries(errorTrailers(error)).map(([key, value]) => [
    key,
    typeof value === 'string' ? value : value.toString('base64'),
  ]);
  return {
    'grpc-status': String(error.status),
    'grpc-message': encodeURI(wireMessage(error)),
    ...Object.fromEntries(details),
  };
}
