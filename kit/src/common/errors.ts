import { PhrasedError } from '@nythronix/policy/phrase';
import { Phrase as PhraseMessage } from '@nythronix/proto/common';
import { type Metadata, Status } from 'nice-grpc-common';
import { type KeyAndValues, type Phrase, phrase, type PhraseKey, verbatim } from './phrase.ts';

export { Status };

/** The trailer that carries an error's dotted code. */
export const ERROR_CODE_TRAILER = 'nyx-code';

/** The trailer that carries an error's sentence, as a `common.v1.Phrase` without its text. */
export const ERROR_PHRASE_TRAILER = 'nyx-phrase-bin';

/** A refusal meant for the caller: a gRPC status, a stable dotted code, and a sentence that says what to do. */
export class NyxError extends PhrasedError {
  override readonly name = 'NyxError';
  readonly status: Status;
  readonly code: string;

  constructor(status: Status, code: string, sentence: Phrase | string, options?: ErrorOptions) {
    super(typeof sentence === 'string' ? verbatim(sentence) : sentence, options);
    this.status = status;
    this.code = code;
  }
}

interface ErrorFactory {
  /** The error's code is the key, up to any slash: `label.invalid/two_values` gives `label.invalid`. */
  <Key extends PhraseKey>(...given: KeyAndValues<Key>): NyxError;
  /** For a phrase made elsewhere, or for English that only a terminal or a model will see. */
  (code: string, sentence: Phrase | string): NyxError;
}

function factoryFor(status: Status): ErrorFactory {
  return (key: string, given?: object | string) => {
    if (typeof given === 'string' || (given && 'parts' in given)) return new NyxError(status, key, given as Phrase);
    const said = (phrase as (key: string, values?: object) => Phrase)(key, given);
    return new NyxError(status, key.replace(/\/.*/, ''), said);
  };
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
  return alreadyExists('request.id_reused');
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

export function phraseOf(error: unknown): Phrase {
  return error instanceof PhrasedError ? error.phrase : verbatim(messageOf(error));
}

/** The error for a failed call. One with no dotted code came from the transport, not from a handler. */
export function errorFromWire(status: Status, details: string, trailer?: Metadata): NyxError {
  const [code, said] = [trailer?.get(ERROR_CODE_TRAILER), trailer?.get(ERROR_PHRASE_TRAILER)];
  if (code) return new NyxError(status, code, said ? { ...PhraseMessage.decode(said), text: details } : details);
  if (status === Status.RESOURCE_EXHAUSTED) return exhausted('request.too_large', details);
  if (status === Status.UNIMPLEMENTED) return new NyxError(status, 'request.unknown_method', details);
  return unavailable('service.unavailable/no_answer', { details });
}
