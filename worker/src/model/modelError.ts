import { messageOf } from '@nythronix/kit/common/errors';
import { type Phrase, phrase, PhrasedError, sentences, verbatim } from '@nythronix/kit/common/phrase';
import { APIConnectionError, APIError } from 'openai';

/** `passing` may heal by itself, `overflow` with a shorter prompt, and `fatal` only with another request or a person's help. */
export type ModelErrorKind = 'passing' | 'overflow' | 'fatal';

const OVERFLOW =
  /context.?(window|length|size|limit)|maximum context|prompt is too long|too many tokens|input.{0,30}too long|input token count/i;
const NO_CREDIT = /insufficient_quota/;
const MAX_DETAIL_LENGTH = 400;
const ADVICE: Record<number, Phrase> = {
  401: phrase('model.check_key'),
  402: phrase('model.check_credit'),
  403: phrase('model.check_access'),
  404: phrase('model.check_address'),
};

interface Particulars {
  /** The provider's own words. */
  detail?: string;
  status?: number;
  retryAfterMs?: number;
}

/** Its message is fit to be said in a channel. */
export class ModelError extends PhrasedError {
  readonly kind: ModelErrorKind;
  readonly detail: string;
  readonly status?: number;
  readonly retryAfterMs?: number;

  constructor(kind: ModelErrorKind, message: Phrase | string, { detail = '', status, retryAfterMs }: Particulars = {}) {
    super(typeof message === 'string' ? verbatim(message) : message);
    this.kind = kind;
    this.detail = detail;
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }

  /** The server answered, and will answer the same to the same request. */
  get isRefusal(): boolean {
    return this.kind === 'fatal' && this.status !== undefined;
  }

  /** It objects to what the request holds, rather than to the key, the account or the address. */
  get isBadRequest(): boolean {
    return this.kind === 'fatal' && (this.status === 400 || this.status === 422);
  }
}

/** A failure that is reported after the status 200 has been sent. */
export function failureInReply(cause: object | string): APIError {
  return new APIError(undefined, typeof cause === 'string' ? { message: cause } : cause, undefined, undefined);
}

/** Providers quote the key in their refusals, so the words are scrubbed before they are shortened. */
export function explainFailure(error: unknown, scrub: (text: string) => string): ModelError {
  if (error instanceof ModelError) return error;
  const { status: httpStatus, error: body, headers }: Partial<APIError> = error instanceof APIError ? error : {};
  const status = httpStatus ?? statusIn(body);
  const words = wordsOf(body);
  const detail = scrub(words ? `${status ?? ''} ${words}`.trim() : messageOf(rootCauseOf(error)));
  const shown = detail.slice(0, MAX_DETAIL_LENGTH);
  const codes = codesOf(body);

  if (status === 413 || (status !== 429 && OVERFLOW.test(`${codes} ${detail}`))) {
    return new ModelError('overflow', phrase('model.overflow', { detail: shown }));
  }
  if (error instanceof APIConnectionError) {
    return new ModelError('passing', phrase('model.unreachable', { detail: shown }));
  }
  const hasCredit = !NO_CREDIT.test(codes);
  if (status === undefined)
    return new ModelError(hasCredit ? 'passing' : 'fatal', phrase('model.reply_failed', { detail: shown }));
  const isPassing = (status >= 500 || [408, 409, 429].includes(status)) && hasCredit;
  // Gemini sends no header, and names the delay in its message.
  const retryAfterMs =
    Number(headers?.get('retry-after') ?? /retry in ([\d.]+)s/i.exec(detail)?.[1]) * 1000 || undefined;
  const message = sentences(phrase('model.answered', { detail: shown }), ADVICE[status]);
  return new ModelError(isPassing ? 'passing' : 'fatal', message, { detail, status, retryAfterMs });
}

interface ErrorBody {
  error?: unknown;
  message?: unknown;
  code?: unknown;
  type?: unknown;
  /** OpenRouter: the body that the provider behind it sent. */
  metadata?: { raw?: unknown };
  /** Mistral and vLLM: a list of `{loc, msg}`. */
  detail?: unknown;
  loc?: unknown[];
  msg?: string;
}

/** The sentences in an error's body, however it is wrapped. Gemini's is an array. */
function wordsOf(body: unknown): string {
  if (typeof body === 'string') return wordsOf(parsedObject(body)) || body;
  if (Array.isArray(body)) return body.map(wordsOf).join('; ');
  if (typeof body !== 'object' || body === null) return '';
  const { error, message, metadata, detail, loc, msg } = body as ErrorBody;
  if (msg) return Array.isArray(loc) ? `${loc.join('.')}: ${msg}` : msg;
  const parts = [error, message ?? detail, metadata?.raw].map(wordsOf).filter(Boolean);
  return parts.join(': ') || JSON.stringify(body);
}

function parsedObject(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

function innerOf(body: unknown): ErrorBody {
  const outer = (Array.isArray(body) ? body[0] : body) as ErrorBody | undefined;
  return (typeof outer?.error === 'object' && outer.error) || (outer ?? {});
}

function codesOf(body: unknown): string {
  const { code, type } = innerOf(body);
  return JSON.stringify([code, type]);
}

/** Inside a stream, OpenRouter and LiteLLM give as `code` the status that they would have sent. */
function statusIn(body: unknown): number | undefined {
  const code = Number(innerOf(body).code);
  return code >= 400 && code < 600 ? code : undefined;
}

function rootCauseOf(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error && error.cause.message
    ? rootCauseOf(error.cause)
    : error;
}
