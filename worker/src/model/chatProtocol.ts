import { ChatAssembler } from './chatAssembler.ts';
import type { AssistantMessage, Endpoint, Fields, Message, Protocol } from './protocol.ts';

const CACHE_MARK = { cache_control: { type: 'ephemeral' } };
const CACHES_ON_REQUEST = /claude|anthropic|sonnet|opus|haiku/i;
/** Google's documented stand-in, for a call that Gemini did not make itself. */
const NO_SIGNATURE = { extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } } };

/** OpenAI's Chat Completions, which most servers speak. */
export const chatProtocol: Protocol = {
  path: '/chat/completions',
  newAssembler: () => new ChatAssembler(),
  bodyOf({ messages, tools }, { model, options, workarounds }) {
    const { stream, max_tokens, max_completion_tokens, temperature, extra_body, cache_marks } = options;
    // A request without tools is a summary's, whose prefix never comes again.
    const isMarked = tools && (cache_marks ?? CACHES_ON_REQUEST.test(model)) && !workarounds.has('omitCacheMarks');
    return {
      ...extra_body,
      model,
      tools,
      messages: messages.map((message, index) => {
        if (message.role === 'assistant') return assistantOf(message, workarounds);
        return isMarked ? markedOf(message, index === 0 || index === messages.length - 1) : plainOf(message);
      }),
      ...(stream && { stream }),
      ...(stream && !workarounds.has('omitStreamOptions') && { stream_options: { include_usage: true } }),
      max_tokens,
      max_completion_tokens,
      temperature,
    };
  },
};

function plainOf(message: Exclude<Message, AssistantMessage>): object {
  return message.role === 'tool' ? { role: 'tool', tool_call_id: message.callId, content: message.content } : message;
}

/** Text takes the form of parts whether it bears the mark or not, so that a message stays the same as the mark moves on. */
function markedOf(message: Exclude<Message, AssistantMessage>, endsPrefix: boolean): object {
  const mark = endsPrefix && CACHE_MARK;
  if (message.role === 'tool') return { ...plainOf(message), ...mark };
  return { role: message.role, content: [{ type: 'text', text: message.content, ...mark }] };
}

function assistantOf({ content, calls, fields }: AssistantMessage, workarounds: Endpoint['workarounds']): object {
  const { output_items: _, thinking_parts: thoughts, ...replayed } = fields as Fields & { thinking_parts?: object[] };
  const toolCalls = calls.map(({ id, name, arguments: input, fields: { item_id: _id, ...callFields } }, index) => ({
    ...(index === 0 && workarounds.has('fillThoughtSignatures') && NO_SIGNATURE),
    ...callFields,
    id,
    type: 'function',
    function: { name, arguments: input },
  }));
  return {
    ...(workarounds.has('fillReasoningContent') && { reasoning_content: '' }),
    ...replayed,
    role: 'assistant',
    content: thoughts ? [...thoughts, ...(content ? [{ type: 'text', text: content }] : [])] : content || null,
    tool_calls: toolCalls.length > 0 ? toolCalls : undefined,
  };
}
