import { headAndTail } from '@nythronix/kit/common/headAndTail';
import type { ChatCompletionMessageParam } from 'openai/resources';
import type { Step } from '../task/step.ts';

/** Old exchanges are cut this many at a time, so that the prefix stays cacheable between cuts. */
const CUT_BLOCK = 4;
const OLD_RESULT_BYTES = 300;
const MIN_PIECE_BYTES = 400;
/** Reasoning in plain text. A provider refuses a signed block that has changed, so those stay whole. */
const THOUGHT_FIELDS = new Set(['reasoning_content', 'reasoning']);

type Message = ChatCompletionMessageParam;

export interface PromptParts {
  instructions: string;
  background: string;
  steps: readonly Step[];
  budgetBytes: number;
}

export function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/**
 * Fits a task into the budget: old results shrink first, then the model's thoughts, then old exchanges go, and only then
 * does the rest shrink. A call never parts from its result, and people's messages always stay.
 */
export function buildMessages(parts: PromptParts): Message[] {
  const oldExchanges = Math.max(0, parts.steps.filter(({ kind }) => kind === 'reply').length - 1);
  const cut: Cut = { shrunk: 0, dropped: 0, thoughtBytes: Infinity, pieceBytes: Math.floor(parts.budgetBytes / 2) };
  for (;;) {
    const messages = render(parts, cut);
    if (bytesOf(messages) <= parts.budgetBytes) return messages;
    if (cut.shrunk < oldExchanges) cut.shrunk = Math.min(oldExchanges, cut.shrunk + CUT_BLOCK);
    else if (cut.thoughtBytes > MIN_PIECE_BYTES)
      cut.thoughtBytes = Math.floor(Math.min(cut.thoughtBytes, parts.budgetBytes) / 2);
    else if (cut.dropped < oldExchanges && cut.pieceBytes <= parts.budgetBytes / 4) {
      cut.dropped = Math.min(oldExchanges, cut.dropped + CUT_BLOCK);
    } else if (cut.pieceBytes > MIN_PIECE_BYTES) cut.pieceBytes = Math.floor(cut.pieceBytes / 2);
    else return messages;
  }
}

interface Cut {
  /** How many of the oldest exchanges have their results shortened, and how many are left out. */
  shrunk: number;
  dropped: number;
  thoughtBytes: number;
  /** The most that the background, a message, an argument or a result may take. */
  pieceBytes: number;
}

function render({ instructions, background, steps }: PromptParts, cut: Cut): Message[] {
  const { shrunk, dropped, thoughtBytes, pieceBytes } = cut;
  const gap = dropped > 0 ? `\n\nYour first ${dropped} steps in this task are left out to save room.` : '';
  const messages: Message[] = [
    { role: 'system', content: `${instructions}\n\n${headAndTail(background, pieceBytes)}${gap}` },
  ];
  let exchange = 0;
  for (const step of steps) {
    if (step.kind === 'reply') exchange++;
    if (step.kind === 'input' || step.kind === 'correction') {
      addUserText(messages, headAndTail(step.text, pieceBytes));
    } else if (step.kind === 'reply' && exchange > dropped) {
      const calls = step.calls.map(({ id, name, arguments: input, fields }) => ({
        ...fields,
        id,
        type: 'function' as const,
        function: { name, arguments: shortenArguments(input, pieceBytes) },
      }));
      const content = headAndTail(step.text, pieceBytes) || null;
      messages.push({ ...shortenThoughts(step.fields, thoughtBytes), role: 'assistant', content, tool_calls: calls });
    } else if (step.kind === 'result' && exchange > dropped) {
      const content = headAndTail(step.text, exchange > shrunk ? pieceBytes : OLD_RESULT_BYTES);
      messages.push({ role: 'tool', tool_call_id: step.callId, content });
    }
  }
  return messages;
}

/** At any depth, since LiteLLM repeats them in `provider_specific_fields`. */
function shortenThoughts(fields: object, maxBytes: number): object {
  const shorten = (key: string, value: unknown): unknown =>
    typeof value === 'string' && THOUGHT_FIELDS.has(key) ? headAndTail(value, maxBytes) : value;
  return JSON.parse(JSON.stringify(fields, shorten)) as object;
}

/** Value by value, so that they stay valid JSON. */
function shortenArguments(json: string, maxBytes: number): string {
  if (Buffer.byteLength(json) <= maxBytes) return json;
  return JSON.stringify(JSON.parse(json), (_, value: unknown) =>
    typeof value === 'string' ? headAndTail(value, maxBytes) : value,
  );
}

/** Some chat templates refuse two user messages in a row. */
function addUserText(messages: Message[], text: string): void {
  const last = messages.at(-1);
  if (last?.role === 'user' && typeof last.content === 'string') last.content += `\n\n${text}`;
  else messages.push({ role: 'user', content: text });
}
