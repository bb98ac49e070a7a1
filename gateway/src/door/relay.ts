import { randomUUID } from 'node:crypto';
import { type ClientHttp2Stream, constants, type IncomingHttpHeaders, type OutgoingHttpHeaders } from 'node:http2';
import { ERROR_CODE_TRAILER, exhausted, invalid, type NyxError, unavailable } from '@nythronix/kit/common/errors';
import { REQUEST_ID_HEADER } from '@nythronix/kit/client/log';
import { FrameCounter } from './frameCounter.ts';
import { type IncomingCall, trailersOf } from './incomingCall.ts';

const RESPONSE_HEADERS = ['grpc-encoding', 'grpc-accept-encoding', 'set-cookie'];
const TRAILERS = ['grpc-status', 'grpc-message', 'grpc-status-details-bin', ERROR_CODE_TRAILER];

export interface RequestLimits {
  maxMessageBytes: number;
  requestStream: boolean;
}

export function pick(headers: IncomingHttpHeaders, names: string[]): OutgoingHttpHeaders {
  const picked: OutgoingHttpHeaders = {};
  for (const name of names) if (headers[name] !== undefined) picked[name] = headers[name];
  return picked;
}

export function serviceAway(): NyxError {
  return unavailable('service.unavailable', 'The service did not answer. Try again.');
}

/** Passes one call's bytes both ways. Each side waits for the other, and either one's end ends both. */
export class Relay {
  /** The caller's own, if it gave a fit one. It comes back in the trailers. */
  readonly requestId: string;
  /** The call's gRPC status, once it is over. */
  status: string | undefined;
  private readonly call: IncomingCall;
  private readonly onEnd: (() => void)[] = [];
  private upstream: ClientHttp2Stream | undefined;

  constructor(call: IncomingCall) {
    const givenId = String(call.headers[REQUEST_ID_HEADER] ?? '');
    this.requestId = /^[\w-]{1,64}$/.test(givenId) ? givenId : randomUUID();
    this.call = call;
    call.response.once('close', () => this.end({ 'grpc-status': '1' }));
  }

  get isOver(): boolean {
    return this.status !== undefined;
  }

  atEnd(release: () => void): void {
    if (this.isOver) release();
    else this.onEnd.push(release);
  }

  connect(upstream: ClientHttp2Stream, limits: RequestLimits): void {
    if (this.isOver) return upstream.close(constants.NGHTTP2_CANCEL);
    this.upstream = upstream;
    this.passRequest(upstream, limits);
    this.passResponse(upstream);
  }

  fail(error: NyxError): void {
    if (!this.isOver) this.end(trailersOf(error));
  }

  private passRequest(upstream: ClientHttp2Stream, { maxMessageBytes, requestStream }: RequestLimits): void {
    const { request } = this.call;
    const frames = new FrameCounter();
    request.on('data', (chunk: Buffer) => {
      if (this.isOver || !upstream.writable) return;
      frames.add(chunk);
      if (frames.largestBytes > maxMessageBytes) {
        this.fail(
          exhausted(
            'request.too_large',
            `The message is ${frames.largestBytes} bytes; the limit is ${maxMessageBytes}.`,
          ),
        );
      } else if (frames.count > 1 && !requestStream) {
        this.fail(invalid('request.invalid', 'This call takes one message.'));
      } else if (!upstream.write(chunk)) {
        request.pause();
      }
    });
    upstream.on('drain', () => request.resume());
    const finish = (): void => {
      if (frames.isBetweenFrames && (requestStream || frames.count === 1)) upstream.end();
      else this.fail(invalid('request.invalid', 'The request ended before its message did.'));
    };
    // An empty request may have ended while its caller was being authenticated.
    if (request.readableEnded) finish();
    else request.once('end', finish);
  }

  private passResponse(upstream: ClientHttp2Stream): void {
    const { call } = this;
    let trailers: OutgoingHttpHeaders | undefined;
    upstream.once('response', (headers) => {
      if (headers['grpc-status'] !== undefined) this.end(pick(headers, TRAILERS));
      else if (!this.isOver) call.begin(pick(headers, RESPONSE_HEADERS));
    });
    upstream.on('data', (chunk: Buffer) => {
      if (!this.isOver && !call.write(chunk)) upstream.pause();
    });
    call.response.on('drain', () => upstream.resume());
    // Trailers can overtake messages that a slow client has yet to take.
    upstream.once('trailers', (received: IncomingHttpHeaders) => (trailers = pick(received, TRAILERS)));
    upstream.once('end', () => (trailers ? this.end(trailers) : this.fail(serviceAway())));
    upstream.once('close', () => this.isOver || this.fail(serviceAway()));
  }

  private end(trailers: OutgoingHttpHeaders): void {
    if (this.isOver) return;
    this.status = String(trailers['grpc-status']);
    this.call.finish({ ...trailers, [REQUEST_ID_HEADER]: this.requestId });
    // What is still on its way from either side is dropped.
    this.call.request.resume();
    const { upstream } = this;
    if (upstream && !(upstream.readableEnded && upstream.writableFinished)) upstream.close(constants.NGHTTP2_CANCEL);
    upstream?.resume();
    for (const release of this.onEnd) release();
  }
}
