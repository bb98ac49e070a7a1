import { randomBytes } from 'node:crypto';
import type { WireMessage } from './scriptedModelRequest.ts';
import { faultInTools, type Json, type Route, sign, startEvents, textOf } from './scriptedModelProvider.ts';
import { piecesOf, sendJson, toWireCall, usageOf } from './scriptedModelWire.ts';

const PARAMETERS = new Set(
  `model input instructions tools tool_choice parallel_tool_calls stream store include reasoning text max_output_tokens
   temperature top_p truncation metadata user service_tier prompt_cache_key`.split(/\s+/),
);
const ITEM_KEYS: Record<string, string[]> = {
  message: ['role', 'content', 'phase'],
  reasoning: ['summary', 'content', 'encrypted_content'],
  function_call: ['call_id', 'name', 'arguments'],
  function_call_output: ['call_id', 'output'],
};

/** OpenAI's Responses API, as a reasoning model answers it. The items of one reply share an id's end. */
export const responsesRoute: Route = {
  read(body) {
    const messages: WireMessage[] = body['instructions'] ? [{ role: 'system', content: body['instructions'] }] : [];
    for (const item of body['input'] as Json[]) {
      if (item['role']) messages.push({ role: item['role'], content: textOf(item['content']) });
      if (item['type'] === 'function_call_output') {
        messages.push({ role: 'tool', tool_call_id: item['call_id'], content: textOf(item['output']) });
      }
      if (item['type'] !== 'function_call') continue;
      if (messages.at(-1)?.role !== 'assistant') messages.push({ role: 'assistant', content: null });
      const call = { id: item['call_id'], function: { name: item['name'], arguments: item['arguments'] } };
      (messages.at(-1)!.tool_calls ??= []).push(call);
    }
    return { messages, tools: body['tools'] ?? [] };
  },

  faultIn(request) {
    const { body, tools } = request;
    const unknown = Object.keys(body).find((key) => !PARAMETERS.has(key));
    if (unknown) return `Unknown parameter: '${unknown}'.`;
    if (tools.some(({ name }) => !name)) return "Missing required parameter: 'tools[0].name'.";
    const items = body['input'] as Json[];
    for (const [index, { type = 'message', id, status: _, ...item }] of items.entries()) {
      const extra = Object.keys(item).find((key) => !ITEM_KEYS[type]?.includes(key));
      if (extra) return `Unknown parameter: 'input[${index}].${extra}'.`;
      const replyId = /^(?:rs|fc|msg)_([0-9a-f]{48})/.exec(id ?? '')?.[1];
      if (type === 'reasoning') {
        if (!item['summary']) return `Missing required parameter: 'input[${index}].summary'.`;
        const encrypted = item['encrypted_content'];
        if (!encrypted && body['store'] === false) return `Item with id '${id}' not found. Items are not persisted.`;
        if (encrypted && encrypted !== sign(id)) return `The encrypted content for item ${id} could not be verified.`;
        const next = items[index + 1];
        if (next?.['type'] !== 'function_call' && next?.['role'] !== 'assistant') {
          return `Item '${id}' of type 'reasoning' was provided without its required following item.`;
        }
        request.reasoningCount++;
      } else if (replyId && !items.slice(0, index).some((earlier) => earlier['id'] === `rs_${replyId}`)) {
        return `Item '${id}' of type '${type}' was provided without its required 'reasoning' item.`;
      }
    }
    return faultInTools(tools);
  },

  async send(response, reply, request) {
    // Not a UUID: LiteLLM takes such an id for one of its own, and drops the item.
    const id = randomBytes(24).toString('hex');
    const isEncrypted = (request.body['include'] as string[] | undefined)?.includes('reasoning.encrypted_content');
    const content = [{ type: 'output_text', text: reply.text, annotations: [] }];
    const output: Json[] = [
      { type: 'reasoning', id: `rs_${id}`, summary: [], encrypted_content: isEncrypted ? sign(`rs_${id}`) : null },
      ...(reply.text ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed', content }] : []),
      ...(reply.calls ?? []).map(toWireCall).map((call, index) => ({
        type: 'function_call',
        id: `fc_${id}${index}`,
        status: 'completed',
        call_id: call.id,
        ...call.function,
      })),
    ];
    const { promptTokens, completionTokens, cachedTokens = 0 } = usageOf(reply, request);
    const reason = { length: 'max_output_tokens', content_filter: 'content_filter' }[reply.finishReason ?? ''];
    const begun = { id: `resp_${id}`, object: 'response', created_at: 1, model: request.body['model'], output: [] };
    const whole = {
      ...begun,
      status: reason ? 'incomplete' : 'completed',
      incomplete_details: reason ? { reason } : null,
      error: null,
      output,
      usage: {
        input_tokens: promptTokens,
        output_tokens: completionTokens,
        total_tokens: promptTokens + completionTokens,
        input_tokens_details: { cached_tokens: cachedTokens },
        output_tokens_details: { reasoning_tokens: 0 },
      },
    };
    if (!request.body['stream'] || reply.plainJson) return sendJson(response, 200, whole);

    const sendEvent = startEvents(response);
    sendEvent({ type: 'response.created', response: { ...begun, status: 'in_progress' } });
    for (const [index, item] of output.entries()) {
      const place = { output_index: index, item_id: item['id'], content_index: 0 };
      const empty = { message: { content: [] }, function_call: { arguments: '' } }[item['type'] as string];
      sendEvent({ type: 'response.output_item.added', output_index: index, item: { ...item, ...empty } });
      for (const delta of piecesOf(textOf(item['content']))) {
        sendEvent({ type: 'response.output_text.delta', ...place, delta });
      }
      for (const delta of piecesOf(item['arguments'] ?? '')) {
        sendEvent({ type: 'response.function_call_arguments.delta', ...place, delta });
      }
      sendEvent({ type: 'response.output_item.done', output_index: index, item });
    }
    await reply.finishAfter;

    if (reply.breakStream === 'stall') return;
    if (reply.breakStream === 'reset') return void response.write('', () => response.destroy());
    if (reply.breakStream === 'error') {
      const error = { code: 'server_error', message: 'The upstream model failed.' };
      sendEvent({ type: 'response.failed', response: { ...begun, status: 'failed', error } });
    } else if (!reply.breakStream) sendEvent({ type: `response.${whole.status}`, response: whole });
    response.end();
  },
};
