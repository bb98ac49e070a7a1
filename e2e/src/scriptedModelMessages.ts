import { randomUUID } from 'node:crypto';
import type { WireMessage } from './scriptedModelRequest.ts';
import { faultInTools, type Json, type Route, sign, startEvents, textOf, THOUGHT } from './scriptedModelProvider.ts';
import { piecesOf, sendJson, toWireCall, usageOf } from './scriptedModelWire.ts';

const blocksOf = ({ content }: Json): Json[] => (Array.isArray(content) ? content : [{ type: 'text', text: content }]);

/** Anthropic's own Messages API, for a gateway to stand in front of. A thought is bound to everything before it. */
export const messagesRoute: Route = {
  read(body) {
    const messages: WireMessage[] = [{ role: 'system', content: textOf(body['system']) }];
    for (const message of body['messages'] as Json[]) {
      const blocks = blocksOf(message);
      for (const result of blocks.filter(({ type }) => type === 'tool_result')) {
        messages.push({ role: 'tool', tool_call_id: result['tool_use_id'], content: textOf(result['content']) });
      }
      const calls = blocks
        .filter(({ type }) => type === 'tool_use')
        .map(({ id, name, input }) => ({ id, function: { name, arguments: JSON.stringify(input) } }));
      const content = textOf(blocks);
      if (content || calls.length > 0) messages.push({ role: message['role'], content, tool_calls: calls });
    }
    const tools = ((body['tools'] ?? []) as Json[]).map(({ name, input_schema }) => ({
      name,
      parameters: input_schema,
    }));
    return { messages, tools };
  },

  faultIn(request) {
    const { system, tools, messages } = request.body as Json;
    if (request.raw.split('"cache_control"').length > 5)
      return 'A maximum of 4 blocks with cache_control may be provided.';
    for (const [index, message] of (messages as Json[]).entries()) {
      for (const { type, text, thinking, signature } of blocksOf(message)) {
        if (type === 'text' && !text.trim()) return `messages.${index}: text content blocks must be non-empty`;
        if (type !== 'thinking') continue;
        if (signature !== sign(thinking, system, tools, messages.slice(0, index))) {
          return `messages.${index}.content.0: Invalid \`signature\` in \`thinking\` block`;
        }
        request.reasoningCount++;
      }
    }
    return faultInTools(request.tools);
  },

  async send(response, reply, request) {
    const { system, tools, messages, model, stream } = request.body as Json;
    const calls = (reply.calls ?? []).map(toWireCall);
    const content: Json[] = [
      { type: 'thinking', thinking: THOUGHT, signature: sign(THOUGHT, system, tools, messages) },
      ...(reply.text ? [{ type: 'text', text: reply.text }] : []),
      ...calls.map(({ id, function: call }) => ({
        type: 'tool_use',
        id,
        name: call.name,
        input: JSON.parse(call.arguments),
      })),
    ];
    const { promptTokens, completionTokens } = usageOf(reply, request);
    const usage = { input_tokens: promptTokens, output_tokens: completionTokens };
    const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model, usage };
    const ending = { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn', stop_sequence: null };
    if (!stream) return sendJson(response, 200, { ...message, ...ending, content });

    const sendEvent = startEvents(response);
    sendEvent({ type: 'message_start', message: { ...message, content: [] } });
    sendEvent({ type: 'ping' });
    for (const [index, { thinking, signature, text, input, ...head }] of content.entries()) {
      const empty = { thinking: { thinking: '' }, text: { text: '' }, tool_use: { input: {} } }[head['type'] as string];
      sendEvent({ type: 'content_block_start', index, content_block: { ...head, ...empty } });
      const deltas = [
        ...piecesOf(thinking ?? '').map((piece) => ({ type: 'thinking_delta', thinking: piece })),
        ...(signature ? [{ type: 'signature_delta', signature }] : []),
        ...piecesOf(text ?? '').map((piece) => ({ type: 'text_delta', text: piece })),
        ...piecesOf(JSON.stringify(input) ?? '').map((piece) => ({ type: 'input_json_delta', partial_json: piece })),
      ];
      for (const delta of deltas) sendEvent({ type: 'content_block_delta', index, delta });
      sendEvent({ type: 'content_block_stop', index });
    }
    await reply.finishAfter;
    sendEvent({ type: 'message_delta', delta: ending, usage });
    sendEvent({ type: 'message_stop' });
    response.end();
  },
};
