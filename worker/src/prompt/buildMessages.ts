import { headAndTail } from '@nythronix/kit/headAndTail';
import type { ChatCompletionMessageParam } from 'openai/resources';
import type { Step } from '../task/step.ts';

/** Old exchanges are cut this many at a time, so that the prefix stays cacheable between cuts. */
const CUT_BLOCK = 4;
const OLD_RESULT_BYTES = 300;
const MIN_PIECE_BYTES = 400;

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
 * Fits a task into the budget: old results shrink first, then old exchanges go, and only then does the rest shrink.
 * A call never parts from its result, and people's messages always stay.
 */
export function buildMessages(parts: PromptParts): Message[] {
  const oldExchanges = Math.max(0, parts.steps.filter(({ kind }) => kind === 'reply').length - 1);
  const cut: Cut = { shrunk: 0, dropped: 0, pieceBytes: Math.floor(parts.budgetBytes / 2) };
  for (;;) {
    const messages = render(parts, cut);
    if (bytesOf(messages) <= parts.budgetBytes) return messages;
    if (cut.shrunk < oldExchanges) cut.shrunk = Math.min(oldExchanges, cut.shrunk + CUT_BLOCK);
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
  /** The most that the background, a message or a result may take. */
  pieceBytes: number;
}

function render({ instructions, background, steps }: PromptParts, { shrunk, dropped, pieceBytes }: Cut): Message[] {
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
        function: { name, arguments: input },
      }));
      messages.push({ ...step.fields, role: 'assistant', content: step.text || null, tool_calls: calls });
    } else if (step.kind === 'result' && exchange > dropped) {
      const content = headAndTail(step.text, exchange > shrunk ? pieceBytes : OLD_RESULT_BYTES);
      messages.push({ role: 'tool', tool_call_id: step.callId, content });
    }
  }
  return messages;
}

/** Some chat templates refuse two user messages in a row. */
function addUserText(messages: Message[], text: string): void {
  const last = messages.at(-1);
  if (last?.role === 'user' && typeof last.content === 'string') last.content += `\n\n${text}`;
  else messages.push({ role: 'user', content: text });
}
