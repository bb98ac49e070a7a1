import type { Fields } from '../model/protocol.ts';

const SIGNED_FIELDS = ['thinking_blocks', 'reasoning_items', 'output_items'];

interface Detail {
  format?: string;
  signature?: string;
}

/**
 * Whether a reply's reasoning holds only after the very prompt that it was given for. Gemini's signatures are not of that
 * kind, and neither is DeepSeek's plain text. Both providers refuse a call that comes back without them.
 */
export function isBoundToPrompt(fields: Fields): boolean {
  const details = (fields['reasoning_details'] ?? []) as Detail[];
  return (
    SIGNED_FIELDS.some((name) => fields[name]) ||
    (Array.isArray(details) &&
      details.some(({ format, signature }) => (format ? /^(anthropic|openai|azure|xai)/.test(format) : signature)))
  );
}
