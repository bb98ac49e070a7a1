import { randomUUID } from 'node:crypto';
import { type ClientHttp2Stream, constants, type IncomingHttpHeaders, type OutgoingHttpHeaders } from 'node:http2';
import {
  ERROR_CODE_TRAILER,
  ERROR_PHRASE_TRAILER,
  exhausted,
  invalid,
  type NyxError,
  unavailable,
} from '@nythronix/kit/common/errors';
import type { Logger } from '@nythronix/kit/client/log';
import { REQUEST_ID_HEADER } from '@nythronix/kit/client/log';
import { FrameCounter } from './frameCounter.ts';
import { type IncomingCall, trailersOf } from './incomingCall.ts';

const RESPONSE_HEADERS = ['grpc-encoding', 'grpc-accept-encoding', 'set-cookie'];
const TRAILERS = ['grpc-status', 'grpc-message', 'grpc-status-details-bin', ERROR_CODE_TRAILER, ERROR_PHRASE_TRAILER];

/** An upgrade can stop one replica after another under a long call. */
const MAX_RESENDS = 5;

export interface Destination {
  /** Begins the call at a replica that takes calls. */
  open(): Promise<ClientHttp2Stream>;
  /** Sending the request twice does no more than sending it once. */
  isRepeatable: boolean;
  maxMessageBytes: number;
  requestStream: boolean;
}

export function pick(headers: IncomingHttpHeaders, names: string[]): OutgoingHttpHeaders {
  const picked: OutgoingHttpHeaders = {};
  for (const name of names) if (headers[name] !== undefined) picked[name] = headers[name];
  return picked;
}

export function serviceAway(): NyxError {
  return unavailable('service.unavailable/service');
}

/** Passes one call's bytes both ways. Each side waits for the other, and either one's end ends both. */
export class Relay {
  /** The caller's own, if it gave a fit one. It comes back in the trailers. */
  readonly requestId: string;
  /** The call's gRPC status, once it is over. */
  status: string | undefined;
  private readonly call: IncomingCall;
  private readonly log: Logger;
  private readonly onEnd: (() => void)[] = [];
  private upstream: ClientHttp2Stream | undefined;
  /** A one-message request, kept until its answer begins in case another replica must have it. */
  private kept: Buffer[] | undefined;
  private isRequestWhole = false;
  private resends = 0;

  constructor(call: IncomingCall, log: Logger) {
    const givenId = String(call.headers[REQUEST_ID_HEADER] ?? '');
    this.requestId = /^[\w-]{1,64}$/.test(givenId) ? givenId : randomUUID();
    this.call = call;
    this.log = log;
    call.response.once('close', () => this.end({ 'grpc-status': '1' }));
  }

  get isOver(): boolean {
    return this.status !== undefined;
  }

  atEnd(release: () => void): void {
    if (this.isOver) release();
    else this.onEnd.push(release);
  }

  async connect(destination: Destination): Promise<void> {
    if (!destination.requestStream) this.kept = [];
    await this.attach(destination);
    if (!this.isOver) this.passRequest(destination);
  }

  fail(error: NyxError): void {
    if (!this.isOver) this.end(trailersOf(error));
  }

  private async attach(destination: Destination): Promise<void> {
    const upstream = await destination.open();
    if (this.isOver) return upstream.close(constants.NGHTTP2_CANCEL);
    this.upstream = upstream;
    upstream.on('drain', () => this.call.request.resume());
    for (const chunk of this.kept ?? []) upstream.write(chunk);
    if (this.isRequestWhole) upstream.end();
    this.passResponse(upstream, destination);
  }

  private passRequest({ maxMessageBytes, requestStream }: Destination): void {
    const { request } = this.call;
    const frames = new FrameCounter();
    request.on('data', (chunk: Buffer) => {
      if (this.isOver) return;
      frames.add(chunk);
      if (frames.largestBytes > maxMessageBytes) {
        this.fail(exhausted('request.too_large/message', { bytes: frames.largestBytes, limit: maxMessageBytes }));
      } else if (frames.count > 1 && !requestStream) {
        this.fail(invalid('request.invalid/one_message'));
      } else {
        this.kept?.push(chunk);
        if (this.upstream?.writable && !this.upstream.write(chunk)) request.pause();
      }
    });
    const finish = (): void => {
      this.isRequestWhole = frames.isBetweenFrames && (requestStream || frames.count === 1);
      if (this.isRequestWhole) this.upstream?.end();
      else this.fail(invalid('request.invalid/cut_short'));
    };
    // An empty request may have ended while its caller was being authenticated.
    if (request.readableEnded) finish();
    else request.once('end', finish);
  }

  private passResponse(upstream: ClientHttp2Stream, destination: Destination): void {
    const { call } = this;
    const { session } = upstream;
    let trailers: OutgoingHttpHeaders | undefined;
    upstream.once('response', (headers) => {
      this.kept = undefined;
      if (headers['grpc-status'] !== undefined) this.end(pick(headers, TRAILERS));
      else if (!this.isOver) call.begin(pick(headers, RESPONSE_HEADERS));
    });
    upstream.on('data', (chunk: Buffer) => {
      if (!this.isOver && !call.write(chunk)) upstream.pause();
    });
    call.response.on('drain', () => upstream.resume());
    // Trailers can overtake messages that a slow client has yet to take.
    upstream.once('trailers', (received: IncomingHttpHeaders) => (trailers = pick(received, TRAILERS)));
    const onCut = (): void => {
      if (this.isOver || this.upstream !== upstream) return;
      const wasUnread = upstream.rstCode === constants.NGHTTP2_REFUSED_STREAM;
      // Only after an orderly stop: a request that crashed one replica must not go on to the rest.
      if (wasUnread || (destination.isRepeatable && session?.closed)) this.resend(destination);
      else this.fail(serviceAway());
    };
    upstream.once('end', () => (trailers ? this.end(trailers) : onCut()));
    upstream.once('close', onCut);
  }

  private resend(destination: Destination): void {
    if (!this.kept || ++this.resends > MAX_RESENDS) return this.fail(serviceAway());
    this.upstream = undefined;
    this.call.request.resume();
    this.attach(destination).catch((err: unknown) => {
      this.log.debug({ method: this.call.path, requestId: this.requestId, err }, 'no other replica took the call');
      this.fail(serviceAway());
    });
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
