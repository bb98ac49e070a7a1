import { Status } from 'nice-grpc-common';

export { Status };

/** The trailer that carries an error's dotted code. */
export const ERROR_CODE_TRAILER = 'nyx-code';

/** A refusal meant for the caller: a gRPC status, a stable dotted code, and a sentence that says what to do. */
export class NyxError extends Error {
  override readonly name = 'NyxError';
  readonly status: Status;
  readonly code: string;

  constructor(status: Status, code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.status = status;
    this.code = code;
  }
}

type ErrorFactory = (code: string, message: string) => NyxError;

function factoryFor(status: Status): ErrorFactory {
  return (code, message) => new NyxError(status, code, message);
}

export const invalid: ErrorFactory = factoryFor(Status.INVALID_ARGUMENT);
export const notFound: ErrorFactory = factoryFor(Status.NOT_FOUND);
export const alreadyExists: ErrorFactory = factoryFor(Status.ALREADY_EXISTS);
export const unauthenticated: ErrorFactory = factoryFor(Status.UNAUTHENTICATED);
export const forbidden: ErrorFactory = factoryFor(Status.PERMISSION_DENIED);
export const refused: ErrorFactory = factoryFor(Status.FAILED_PRECONDITION);
export const conflict: ErrorFactory = factoryFor(Status.ABORTED);
export const exhausted: ErrorFactory = factoryFor(Status.RESOURCE_EXHAUSTED);
export const unavailable: ErrorFactory = factoryFor(Status.UNAVAILABLE);

export function requestIdReused(): NyxError {
  return alreadyExists('request.id_reused', 'This request_id was used for a different request. Choose a new one.');
}

export function hasCode(error: unknown, ...codes: string[]): error is NyxError {
  return error instanceof NyxError && codes.includes(error.code);
}

/** Whether the same call, with the same request_id, may succeed later. */
export function isTransient(error: unknown): boolean {
  return error instanceof NyxError && (error.code.startsWith('service.') || error.code === 'request.rate_limited');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The error for a failed call. One with no dotted code came from the transport, not from a handler. */
export function errorFromWire(status: Status, details: string, code: string | undefined): NyxError {
  if (code) return new NyxError(status, code, details);
  if (status === Status.RESOURCE_EXHAUSTED) return exhausted('request.too_large', details);
  if (status === Status.UNIMPLEMENTED) return new NyxError(status, 'request.unknown_method', details);
  return unavailable('service.unavailable', `The server did not answer (${details}). Try again.`);
}
