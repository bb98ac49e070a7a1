import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { FRAME_HEADER_BYTES, FrameCounter } from './frameCounter.ts';
import { bearerTokenOf, type IncomingCall } from './incomingCall.ts';

const TRAILERS_FLAG = 0x80;
const RESPONSE_HEADERS = {
  'content-type': 'application/grpc-web+proto',
  'cache-control': 'no-store',
  // Or nginx holds a stream's messages back.
  'x-accel-buffering': 'no',
};

/** gRPC-Web: the same frames over HTTP/1.1, with the trailers in a last frame. */
export class WebCall implements IncomingCall {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly peerAddress: string;
  readonly token: string | undefined;
  readonly isFromBrowser: boolean;
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  private readonly sent = new FrameCounter();

  constructor(request: IncomingMessage, response: ServerResponse, path: string, cookieToken: string | undefined) {
    const bearerToken = bearerTokenOf(request.headers);
    this.path = path;
    this.headers = request.headers;
    this.peerAddress = request.socket.remoteAddress ?? '';
    this.token = bearerToken ?? cookieToken;
    this.isFromBrowser = bearerToken === undefined;
    this.request = request;
    this.response = response;
  }

  begin(headers: OutgoingHttpHeaders): void {
    this.response.writeHead(200, { ...headers, ...RESPONSE_HEADERS });
  }

  write(chunk: Buffer): boolean {
    this.sent.add(chunk);
    return this.response.write(chunk);
  }

  finish(trailers: OutgoingHttpHeaders): void {
    if (this.response.writableEnded || this.response.destroyed) return;
    // Inside a message, the trailers would be read as the rest of it.
    if (!this.sent.isBetweenFrames) return void this.response.destroy();
    if (!this.response.headersSent) this.begin({});

    const lines = Object.entries(trailers).map(([key, value]) => `${key}: ${String(value)}\r\n`);
    const frame = Buffer.concat([Buffer.alloc(FRAME_HEADER_BYTES), Buffer.from(lines.join(''))]);
    frame.writeUInt32BE(frame.length - FRAME_HEADER_BYTES, frame.writeUInt8(TRAILERS_FLAG));
    this.response.end(frame);
  }
}
