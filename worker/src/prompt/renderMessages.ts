import { digestOf } from '@nythronix/kit/client/ids';
import { headAndTail } from '@nythronix/kit/common/headAndTail';
import type { Fields, Message } from '../model/protocol.ts';
import type { Cut, ReplyStep, Step } from '../task/step.ts';
import { isBoundToPrompt } from './signedReasoning.ts';

const OLD_RESULT_BYTES = 300;
/** Reasoning in plain text. */
const THOUGHT_FIELDS = new Set(['reasoning_content', 'reasoning']);
const NO_RESULT_YET = 'No result yet. It will follow in a later message.';
const BEFORE_NEW_MESSAGE = 'I will read the new message before I go on.';

export interface TranscriptParts {
  instructions: string;
  background: string;
  steps: readonly Step[];
  modelId: string;
}

/** A task's steps in an order that every provider takes: each call has its result, straight after its reply. */
export function renderMessages({ instructions, background, steps, modelId }: TranscriptParts, cut: Cut): Message[] {
  const gap = cut.dropped > 0 ? `\n\nYour first ${cut.dropped} steps in this task are left out to save room.` : '';
  const messages: Message[] = [
    { role: 'system', content: `${instructions}\n\n${headAndTail(background, cut.pieceBytes)}${gap}` },
  ];
  let exchange = 0;
  let inputs = 0;
  let latestReply: ReplyStep | undefined;
  for (const [index, step] of steps.entries()) {
    if (step.kind === 'input') {
      inputs++;
      const isShrunk = inputs > 1 && inputs <= cut.shrunkInputs;
      addUserText(messages, isShrunk ? headAndTail(step.text, cut.pieceBytes) : step.text);
    } else if (step.kind === 'correction') {
      addUserText(messages, step.text);
    } else if (step.kind === 'reply') {
      latestReply = step;
      if (++exchange <= cut.dropped) continue;
      const isForeign = step.prompt !== undefined && step.prompt.model !== modelId;
      const reply = isForeign ? withoutProviderParts(step) : step;
      messages.push(exchange > cut.exchanges ? assistantOf(reply) : assistantOf(shortened(reply, cut)));
      const results = timelyResults(steps, index);
      for (const [position, { id }] of step.calls.entries()) {
        const content = headAndTail(results.get(id) ?? NO_RESULT_YET, resultBytes(exchange, cut));
        messages.push({ role: 'tool', callId: reply.calls[position]?.id ?? id, content });
      }
    } else if (step.kind === 'result' && !latestReply?.calls.some(({ id }) => id === step.callId)) {
      // The model has replied since this call, and what it was told then must stay as it was.
      const text = JSON.stringify(headAndTail(step.text, resultBytes(exchange, cut)));
      addUserText(messages, `(From the system, not a person.) The result of your call ${step.callId} (data): ${text}`);
    }
  }
  return messages;
}

/** By call id, the results, or else the cards, that came between a reply and the next, in whatever order. */
function timelyResults(steps: readonly Step[], replyIndex: number): Map<string, string> {
  const results = new Map<string, string>();
  for (const step of steps.slice(replyIndex + 1)) {
    if (step.kind === 'reply') break;
    if (step.kind === 'card') results.set(step.callId, cardWaits(step.approvalId));
    if (step.kind === 'result') results.set(step.callId, step.text);
  }
  return results;
}

function cardWaits(approvalId: string): string {
  return `${NO_RESULT_YET} Its card ${approvalId} waits, or was approved and runs. It stays valid while you answer or read: do not ask again.`;
}

function resultBytes(exchange: number, { exchanges, shrunk, pieceBytes }: Cut): number {
  if (exchange > exchanges) return Infinity;
  return exchange > shrunk ? pieceBytes : OLD_RESULT_BYTES;
}

function assistantOf({ text, calls, fields }: ReplyStep): Message {
  return { role: 'assistant', content: text, calls: calls.map(({ fault: _, ...call }) => call), fields };
}

/** Another model's reasoning is refused, and so may be its ids. Nine letters and digits suit every provider. */
function withoutProviderParts(reply: ReplyStep): ReplyStep {
  const calls = reply.calls.map((call) => ({ ...call, id: digestOf(call.id).slice(0, 9), fields: {} }));
  return { ...reply, calls, fields: {} };
}

function shortened(reply: ReplyStep, { pieceBytes, thoughtBytes }: Cut): ReplyStep {
  return {
    ...reply,
    text: headAndTail(reply.text, pieceBytes),
    calls: reply.calls.map((call) => ({ ...call, arguments: shortenArguments(call.arguments, pieceBytes) })),
    fields: isBoundToPrompt(reply.fields) ? {} : shortenThoughts(reply.fields, thoughtBytes),
  };
}

/** At any depth, since LiteLLM repeats them in `provider_specific_fields`. */
function shortenThoughts(fields: Fields, maxBytes: number): Fields {
  const shorten = (key: string, value: unknown): unknown =>
    typeof value === 'string' && THOUGHT_FIELDS.has(key) ? headAndTail(value, maxBytes) : value;
  return JSON.parse(JSON.stringify(fields, shorten)) as Fields;
}

/** Value by value, so that they stay valid JSON. */
function shortenArguments(json: string, maxBytes: number): string {
  if (Buffer.byteLength(json) <= maxBytes) return json;
  return JSON.stringify(JSON.parse(json), (_, value: unknown) =>
    typeof value === 'string' ? headAndTail(value, maxBytes) : value,
  );
}

/** Some chat templates refuse two user messages in a row, and Mistral's refuse one straight after a result. */
function addUserText(messages: Message[], text: string): void {
  const last = messages.at(-1);
  if (last?.role === 'user') {
    last.content += `\n\n${text}`;
    return;
  }
  if (last?.role === 'tool') {
    // DeepSeek wants this field in every message of the assistant, and Mistral refuses it in any.
    const reply = messages.findLast((message) => message.role === 'assistant');
    const fields = reply && 'reasoning_content' in reply.fields ? { reasoning_content: BEFORE_NEW_MESSAGE } : {};
    messages.push({ role: 'assistant', content: BEFORE_NEW_MESSAGE, calls: [], fields });
  }
  messages.push({ role: 'user', content: text });
}
