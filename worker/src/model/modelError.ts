import { messageOf } from '@nythronix/kit/common/errors';
import { APIConnectionError, APIError } from 'openai';

/** `passing` may heal by itself, `overflow` with a shorter prompt, and `fatal` only with a person's help. */
export type ModelErrorKind = 'passing' | 'overflow' | 'fatal';

const OVERFLOW =
  /context.?(window|length|size)|maximum context|prompt is too long|too many tokens|input.{0,30}too long/i;
const MAX_DETAIL_LENGTH = 400;
const ADVICE: Record<number, string> = {
  401: 'Check LITELLM_API_KEY, or api_key in the LLM profile.',
  403: 'Check that the key may use this model.',
  404: 'Check LITELLM_MODEL, and LITELLM_BASE_URL, which usually ends in /v1.',
};

/** Its message is fit to be said in a channel. */
export class ModelError extends Error {
  readonly kind: ModelErrorKind;
  readonly retryAfterMs?: number;

  constructor(kind: ModelErrorKind, message: string, retryAfterMs?: number) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

/** Providers quote the key in their refusals, so the words are scrubbed before they are shortened. */
export function explainFailure(error: unknown, scrub: (text: string) => string): ModelError {
  if (error instanceof ModelError) return error;
  const detail = scrub(messageOf(rootCauseOf(error))).slice(0, MAX_DETAIL_LENGTH);
  const { status, code, type, headers }: Partial<APIError> = error instanceof APIError ? error : {};

  if (status === 413 || (status !== 429 && OVERFLOW.test(`${code} ${type} ${messageOf(error)}`))) {
    return new ModelError(
      'overflow',
      `The prompt does not fit the model (${detail}). Set context_tokens in the LLM profile to the size of its window.`,
    );
  }
  if (error instanceof APIConnectionError) {
    return new ModelError('passing', `The model's server could not be reached (${detail}). Check LITELLM_BASE_URL.`);
  }
  if (status === undefined) return new ModelError('passing', `The model's reply failed (${detail}).`);
  const isPassing = (status >= 500 || [408, 409, 429].includes(status)) && code !== 'insufficient_quota';
  const retryAfterMs = Number(headers?.get('retry-after')) * 1000 || undefined;
  const message = `The model's server answered: ${detail} ${ADVICE[status] ?? ''}`.trim();
  return new ModelError(isPassing ? 'passing' : 'fatal', message, retryAfterMs);
}

function rootCauseOf(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error && error.cause.message
    ? rootCauseOf(error.cause)
    : error;
}
