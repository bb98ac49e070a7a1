import type { AssistantMessage, Message, Protocol, ReplyCall } from './protocol.ts';
import { type OutputItem, ResponsesAssembler } from './responsesAssembler.ts';

/** OpenAI's Responses API. The provider stores nothing, so reasoning travels encrypted, there and back. */
export const responsesProtocol: Protocol = {
  path: '/responses',
  newAssembler: () => new ResponsesAssembler(),
  bodyOf({ messages, tools }, { model, options, workarounds }) {
    const { stream, max_tokens, max_completion_tokens, temperature } = options;
    // A profile may spell these two as Chat Completions does.
    const { reasoning_effort: effort, verbosity, ...extraBody } = options.extra_body;
    return {
      ...(effort !== undefined && { reasoning: { effort } }),
      ...(verbosity !== undefined && { text: { verbosity } }),
      ...(!workarounds.has('omitEncryptedReasoning') && { include: ['reasoning.encrypted_content'] }),
      max_output_tokens: max_completion_tokens ?? max_tokens,
      ...extraBody,
      model,
      store: false,
      // Unless told otherwise, this API makes a schema strict, and the model then fills in every optional field.
      tools: tools?.map((tool) => ({ type: 'function', ...tool.function, strict: false })),
      input: messages.flatMap(itemsOf),
      ...(stream && { stream }),
      temperature,
    };
  },
};

function itemsOf(message: Message): object[] {
  if (message.role === 'assistant') return assistantItemsOf(message);
  if (message.role === 'tool')
    return [{ type: 'function_call_output', call_id: message.callId, output: message.content }];
  return [message];
}

/** An item's id ties it to the reasoning before it, so the ids go back only together with that reasoning. */
function assistantItemsOf({ content, calls, fields }: AssistantMessage): object[] {
  const items = fields['output_items'] as OutputItem[] | undefined;
  if (!items) return [...(content ? [{ role: 'assistant', content }] : []), ...calls.map(callItemOf)];
  const unsent = [...calls];
  return items.flatMap((item) => {
    if (item.type !== 'function_call') return [item];
    return unsent[0] && unsent[0].fields['item_id'] === item.id ? [{ ...item, ...callItemOf(unsent.shift()!) }] : [];
  });
}

function callItemOf({ id, name, arguments: input }: ReplyCall): object {
  return { type: 'function_call', call_id: id, name, arguments: input };
}
