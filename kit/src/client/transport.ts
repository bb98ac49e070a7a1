import type { ChannelOptions } from '@grpc/grpc-js';
import { type CallOptions, ClientError, type ClientMiddlewareCall, Metadata } from 'nice-grpc';
import { errorFromWire, unavailable } from '../common/errors.ts';

/** Off by default, which lets a dead peer look connected. */
export const KEEPALIVE_OPTIONS: ChannelOptions = {
  'grpc.keepalive_time_ms': 10_000,
  'grpc.keepalive_timeout_ms': 10_000,
};

export interface Deadline {
  /** How long a unary call may take. Infinity for one that waits for a command. Streams have no limit. */
  timeoutMs?: number;
}

/** The body of a client middleware: adds headers and a deadline, and turns a failure into a NyxError. */
export async function* callWith<Request, Response>(
  call: ClientMiddlewareCall<Request, Response>,
  options: CallOptions & Required<Deadline>,
  headers: Record<string, string | undefined>,
): AsyncGenerator<Response, Response | void, undefined> {
  const metadata = Metadata(options.metadata);
  for (const [key, value] of Object.entries(headers)) if (value) metadata.set(key, value);

  // AbortSignal.any would leak on a long-lived signal.
  const cancel = new AbortController();
  const abort = (): void => cancel.abort();
  options.signal?.throwIfAborted();
  options.signal?.addEventListener('abort', abort);
  const hasDeadline = !call.responseStream && Number.isFinite(options.timeoutMs);
  const timer = hasDeadline ? setTimeout(abort, options.timeoutMs) : undefined;

  let received: Metadata | undefined;
  const onTrailer = (trailer: Metadata): void => {
    received = trailer;
    options.onTrailer?.(trailer);
  };
  try {
    return yield* call.next(call.request, { ...options, metadata, onTrailer, signal: cancel.signal });
  } catch (error) {
    if (error instanceof ClientError) throw errorFromWire(error.code, error.details, received);
    if (cancel.signal.aborted && !options.signal?.aborted) {
      throw unavailable('service.timeout', `The server did not answer within ${options.timeoutMs / 1000} s.`);
    }
    throw error;
  } finally {
    clearTimeout(timer);
    options.signal?.removeEventListener('abort', abort);
  }
}
