import type { ModelError } from './modelError.ts';

/**
 * Changes to a request that only some servers need, each with the refusal that calls for it. A URL or a model's name
 * does not tell which server is behind a gateway, so the worker learns it from the first refusal.
 */
const REFUSALS = {
  useResponses: /\/responses\b|responses api/i,
  useChat: /unknown parameter|api\.responses\.write|not supported with the responses api/i,
  omitEncryptedReasoning: /encrypted content is not supported/i,
  omitStreamOptions: /stream_options/,
  omitCacheMarks: /cache_control/,
  fillThoughtSignatures: /missing.{0,20}thought.?signature/i,
  fillReasoningContent: /reasoning_content.{0,60}(passed back|missing)|missing.{0,10}reasoning_content/i,
};

export type Workaround = keyof typeof REFUSALS;

export function workaroundsFor({ isRefusal, detail }: ModelError): Workaround[] {
  return (Object.keys(REFUSALS) as Workaround[]).filter((name) => isRefusal && REFUSALS[name].test(detail));
}
