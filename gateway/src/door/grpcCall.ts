import type { IncomingHttpHeaders, OutgoingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import { bearerTokenOf, type IncomingCall } from './incomingCall.ts';

const RESPONSE_HEADERS = { ':status': 200, 'content-type': 'application/grpc+proto' };

export class GrpcCall implements IncomingCall {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly peerAddress: string;
  readonly token: string | undefined;
  readonly isFromBrowser = false;
  readonly request: ServerHttp2Stream;
  readonly response: ServerHttp2Stream;
  private readonly onAnswer: () => void;

  constructor(stream: ServerHttp2Stream, headers: IncomingHttpHeaders, peerAddress: string, onAnswer: () => void) {
    this.onAnswer = onAnswer;
    this.path = headers[':path'] ?? '';
    this.headers = headers;
    this.peerAddress = peerAddress;
    this.token = bearerTokenOf(headers);
    this.request = this.response = stream;
  }

  begin(headers: OutgoingHttpHeaders): void {
    this.onAnswer();
    if (this.response.writable) this.response.respond({ ...headers, ...RESPONSE_HEADERS }, { waitForTrailers: true });
  }

  write(chunk: Buffer): boolean {
    return this.response.write(chunk);
  }

  finish(trailers: OutgoingHttpHeaders): void {
    this.onAnswer();
    const stream = this.response;
    if (!stream.writable) return;
    if (stream.headersSent) stream.once('wantTrailers', () => stream.sendTrailers(trailers)).end();
    else stream.respond({ ...trailers, ...RESPONSE_HEADERS }, { endStream: true });
  }
}
