// Each provider's rules and error shapes, as its users have reported them.
import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { RecordedRequest, WireMessage } from './scriptedModelRequest.ts';
import { messagesRoute } from './scriptedModelMessages.ts';
import {
  faultInTools,
  type Json,
  type Provider,
  type Route,
  schemasIn,
  sign,
  textOf,
  THOUGHT,
} from './scriptedModelProvider.ts';
import { responsesRoute } from './scriptedModelResponses.ts';
import { piecesOf, type ScriptedReply, sendReply } from './scriptedModelWire.ts';

interface ChatRules {
  faultIn?(request: RecordedRequest): string | undefined;
  /** Judges one message of the assistant, as it was sent. `prefix` signs the tools and the messages before it. */
  faultInReply?(message: Json, prefix: string): string | undefined;
  holdsReasoning?(message: Json): unknown;
  /** Adds the provider's reasoning to a scripted reply. */
  reason?(reply: ScriptedReply, prefix: string): ScriptedReply;
}

function chatRoutes(rules: ChatRules): Record<string, Route> {
  const prefixOf = ({ body }: RecordedRequest, length?: number): string =>
    sign(body['tools'], (body['messages'] as Json[]).slice(0, length));
  const route: Route = {
    read: ({ messages, tools = [] }) => ({
      messages: (messages as WireMessage[]).map((sent) => ({ ...sent, content: sent.content && textOf(sent.content) })),
      tools: (tools as Json[]).map((tool) => tool['function']),
    }),
    faultIn(request) {
      for (const [index, message] of (request.body['messages'] as Json[]).entries()) {
        if (message['role'] !== 'assistant') continue;
        const fault = rules.faultInReply?.(message, prefixOf(request, index));
        if (fault) return `messages.${index}: ${fault}`;
        if (message['tool_calls'] && rules.holdsReasoning?.(message)) request.reasoningCount++;
      }
      return rules.faultIn?.(request);
    },
    send: (response, reply, request) => sendReply(response, rules.reason?.(reply, prefixOf(request)) ?? reply, request),
  };
  return { '/v1/chat/completions': route };
}

const openAiError: Provider['errorBody'] = (_, message, code) => ({ error: { message, code } });
const BAD_SIGNATURE = 'Invalid `signature` in `thinking` block';
const THOUGHT_PIECES = piecesOf(THOUGHT);
const GEMINI_KEYWORDS = ['$schema', '$ref', '$defs', 'const', 'exclusiveMinimum', 'patternProperties', 'propertyNames'];
const MISTRAL_KEYS = ['role', 'content', 'tool_calls', 'tool_call_id'];
const MISTRAL_THOUGHT = { type: 'thinking', thinking: [{ type: 'text', text: THOUGHT }] };

const geminiSignatureOf = (message: Json): unknown =>
  message['tool_calls']?.[0].extra_content?.google?.thought_signature;
const claudeDetail = (rest: Json): Json => ({
  type: 'reasoning.text',
  format: 'anthropic-claude-v1',
  index: 0,
  ...rest,
});
const GEMINI_DETAILS = [{ type: 'reasoning.encrypted', format: 'google-gemini-v1', index: 0, data: sign('gemini') }];

const openRouter: Pick<Provider, 'overflow' | 'errorBody'> = {
  overflow: "This endpoint's maximum context length is 200000 tokens.",
  errorBody: (code, message) => ({
    error: { code, message: 'Provider returned error', metadata: { raw: JSON.stringify({ error: { message } }) } },
  }),
};

export const PROVIDERS = {
  /** Any server that speaks Chat Completions, and has no rules but those of a sound history. */
  generic: {
    model: 'scripted',
    overflow: 'The request exceeds the available context size.',
    errorBody: openAiError,
    routes: chatRoutes({}),
  },

  openai: {
    model: 'gpt-5.6',
    overflow: 'Your input exceeds the context window of this model.',
    errorBody: openAiError,
    routes: {
      '/v1/responses': responsesRoute,
      ...chatRoutes({
        faultIn: ({ tools }) =>
          tools.length > 0
            ? 'Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. Please use /v1/responses instead.'
            : undefined,
      }),
    },
  },

  /** Claude by its own protocol, and as LiteLLM 1.99 passes it on: with the whole thought again beside its signature. */
  anthropic: {
    model: 'claude-opus-4-6',
    overflow: 'prompt is too long: 201234 tokens > 200000 maximum',
    errorBody: (_, message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),
    routes: {
      '/v1/messages': messagesRoute,
      ...chatRoutes({
        faultIn: ({ tools }) => faultInTools(tools),
        faultInReply: ({ thinking_blocks: blocks = [] }, prefix) =>
          blocks.some(({ thinking, signature }: Json) => signature !== sign(thinking, prefix))
            ? BAD_SIGNATURE
            : undefined,
        holdsReasoning: (message) => message['thinking_blocks'],
        reason(reply, prefix) {
          const blocks = [
            ...THOUGHT_PIECES.map((thinking) => ({ type: 'thinking', thinking, signature: '' })),
            { type: 'thinking', thinking: THOUGHT, signature: sign(THOUGHT, prefix) },
          ];
          const deltas = blocks.map((block) => ({
            reasoning_content: block.signature ? '' : block.thinking,
            thinking_blocks: [block],
            provider_specific_fields: { thinking_blocks: [block] },
          }));
          return { ...reply, deltas };
        },
      }),
    },
  },

  gemini: {
    model: 'gemini-3-pro',
    overflow: 'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).',
    errorBody: (code, message) => [{ error: { code, message, status: 'INVALID_ARGUMENT' } }],
    routes: chatRoutes({
      faultIn({ tools }) {
        const keywords = tools.flatMap(({ parameters }) => schemasIn(parameters)).flatMap(Object.keys);
        const unknown = keywords.find((keyword) => GEMINI_KEYWORDS.includes(keyword));
        return unknown
          ? `Invalid JSON payload received. Unknown name "${unknown}" at 'tools[0]'.`
          : faultInTools(tools);
      },
      faultInReply(message) {
        if (!message['tool_calls']) return undefined;
        const signature = geminiSignatureOf(message);
        if (!signature) return 'Function call is missing a thought_signature in functionCall parts.';
        const isValid = signature === sign('gemini') || signature === 'skip_thought_signature_validator';
        return isValid ? undefined : 'Corrupted thought signature.';
      },
      holdsReasoning: (message) => geminiSignatureOf(message) === sign('gemini'),
      reason(reply) {
        const fields = { extra_content: { google: { thought_signature: sign('gemini') } } };
        const calls = reply.calls?.map((call, index) => (index === 0 ? { ...call, fields } : call));
        // It ends with `stop` even after a call.
        return { finishReason: 'stop', ...reply, calls };
      },
    }),
  },

  openrouter: {
    ...openRouter,
    model: 'anthropic/claude-opus-4.6',
    routes: chatRoutes({
      faultIn: ({ tools }) => faultInTools(tools),
      faultInReply: ({ reasoning_details: details = [] }, prefix) =>
        details.some(({ text, signature }: Json) => signature !== sign(text, prefix)) ? BAD_SIGNATURE : undefined,
      holdsReasoning: (message) => message['reasoning_details'],
      reason: (reply, prefix) => ({
        keepAlive: { count: 1, everyMs: 0 },
        ...reply,
        deltas: [
          ...THOUGHT_PIECES.map((text) => ({ reasoning: text, reasoning_details: [claudeDetail({ text })] })),
          { reasoning: null, reasoning_details: [claudeDetail({ signature: sign(THOUGHT, prefix) })] },
        ],
      }),
    }),
  },

  'openrouter-gemini': {
    ...openRouter,
    model: 'google/gemini-3-pro',
    routes: chatRoutes({
      faultInReply: ({ tool_calls: calls, reasoning_details: details }) =>
        calls && !isDeepStrictEqual(details, GEMINI_DETAILS)
          ? 'Gemini requires reasoning details to be preserved.'
          : undefined,
      holdsReasoning: (message) => message['reasoning_details'],
      reason: (reply) => ({ ...reply, deltas: [{ reasoning_details: GEMINI_DETAILS }, { reasoning_details: [] }] }),
    }),
  },

  deepseek: {
    model: 'deepseek-reasoner',
    overflow: "This model's maximum context length is 131072 tokens.",
    errorBody: openAiError,
    routes: chatRoutes({
      faultIn: ({ tools }) => faultInTools(tools),
      faultInReply: (message) =>
        'reasoning_content' in message
          ? undefined
          : 'The `reasoning_content` in the thinking mode must be passed back to the API.',
      holdsReasoning: (message) => message['reasoning_content'] === THOUGHT,
      reason: (reply) => ({
        keepAlive: { count: 1, everyMs: 0 },
        ...reply,
        deltas: THOUGHT_PIECES.map((piece) => ({ content: null, reasoning_content: piece })),
      }),
    }),
  },

  mistral: {
    model: 'magistral-medium',
    overflow: 'Prompt contains 140000 tokens, too large for model with 131072 maximum context length',
    errorBody: (_, message) => ({ object: 'error', message, type: 'invalid_request_error', param: null, code: null }),
    routes: chatRoutes({
      faultIn({ messages, body }) {
        const extra = messages.flatMap(Object.keys).filter((key) => !MISTRAL_KEYS.includes(key));
        extra.push(...['store', 'max_completion_tokens'].filter((key) => key in body));
        if (extra[0]) return `${extra[0]}: Extra inputs are not permitted`;
        if (messages.some(({ role }, index) => role === 'user' && messages[index - 1]?.role === 'tool')) {
          return "Unexpected role 'user' after role 'tool'";
        }
        if (messages.at(-1)?.role === 'assistant') return 'Expected last role User or Tool but got assistant';
        const badCall = messages
          .flatMap(({ tool_calls = [] }) => tool_calls)
          .find(({ id }) => !/^[a-z0-9]{9}$/i.test(id));
        return badCall && `Tool call id was ${badCall.id} but must be a-z, A-Z, 0-9, with a length of 9.`;
      },
      holdsReasoning: (message) => isDeepStrictEqual(message['content']?.[0], MISTRAL_THOUGHT),
      reason: (reply) => ({
        ...reply,
        calls: reply.calls?.map((call) => ({ id: randomBytes(5).toString('hex').slice(1), ...call })),
        deltas: THOUGHT_PIECES.map((text) => ({ content: [{ type: 'thinking', thinking: [{ type: 'text', text }] }] })),
      }),
    }),
  },
} satisfies Record<string, Provider>;

export type ProviderName = keyof typeof PROVIDERS;
