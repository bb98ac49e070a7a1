import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import type { RecordedRequest } from './scriptedModelRequest.ts';

export interface ScriptedCall {
  name: string;
  /** An object is sent as JSON; a string is sent as it is, so it can be broken. */
  arguments: Record<string, unknown> | string;
  /** `null` leaves the id out, as some servers do. */
  id?: string | null;
  /** More fields of the call, such as a signature. */
  fields?: Record<string, unknown>;
}

/** What the model answers to one request. */
export interface ScriptedReply {
  text?: string;
  calls?: ScriptedCall[];
  finishReason?: string;
  /** More fields of the assistant message, such as `reasoning_content`. */
  fields?: Record<string, unknown>;
  /** `null` reports none. */
  usage?: { promptTokens: number; completionTokens: number; cachedTokens?: number } | null;
  /** Answer with this HTTP failure instead. */
  error?: { status: number; message: string; code?: string; headers?: Record<string, string>; body?: unknown };
  /** Before the content, send only comments for a while. */
  keepAlive?: { count: number; everyMs: number };
  /** Stream exactly these deltas, for the shapes that only some servers send. */
  deltas?: object[];
  /** Answer a streaming request with one JSON body. */
  plainJson?: boolean;
  /** After the content: end the body, drop the connection, send an error event, or fall silent. */
  breakStream?: 'end' | 'reset' | 'error' | 'stall';
  /** Send the content, then wait for this before finishing the stream. */
  finishAfter?: Promise<unknown>;
}

const CHARACTERS_PER_CHUNK = 12;

/** Answers by Chat Completions. */
export async function sendReply(
  response: ServerResponse,
  reply: ScriptedReply,
  request: RecordedRequest,
): Promise<void> {
  const calls = (reply.calls ?? []).map(toWireCall);
  const finishReason = reply.finishReason ?? (calls.length > 0 ? 'tool_calls' : 'stop');
  const { promptTokens, completionTokens, cachedTokens } = usageOf(reply, request);
  const counted = {
    prompt_tokens: promptTokens,
    completion_tokens: completionTokens,
    total_tokens: promptTokens + completionTokens,
    prompt_tokens_details: { cached_tokens: cachedTokens },
  };
  const usage = reply.usage === null ? undefined : counted;
  const envelope = { id: `chatcmpl-${randomUUID()}`, created: 0, model: 'scripted' };

  if (!request.body['stream'] || reply.plainJson) {
    const message = {
      role: 'assistant',
      content: reply.text ?? null,
      tool_calls: calls.length > 0 ? calls : undefined,
      ...reply.fields,
    };
    const choices = [{ index: 0, message, finish_reason: finishReason }];
    return sendJson(response, 200, { ...envelope, object: 'chat.completion', choices, usage });
  }

  const sendEvent = (data: object): void => void response.write(`data: ${JSON.stringify(data)}\n\n`);
  const sendChunk = (body: object): void => sendEvent({ ...envelope, object: 'chat.completion.chunk', ...body });
  const sendDelta = (delta: object, finish: string | null = null): void =>
    sendChunk({ choices: [{ index: 0, delta, finish_reason: finish }] });

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (let sent = 0; sent < (reply.keepAlive?.count ?? 0); sent++) {
    response.write(': keep-alive\n\n');
    await setTimeout(reply.keepAlive?.everyMs);
  }
  sendDelta({ role: 'assistant', ...reply.fields });
  for (const delta of reply.deltas ?? []) sendDelta(delta);
  for (const content of piecesOf(reply.text ?? '')) sendDelta({ content });
  for (const [index, call] of calls.entries()) {
    sendDelta({ tool_calls: [{ index, ...call, function: { ...call.function, arguments: '' } }] });
    for (const piece of piecesOf(call.function.arguments)) {
      sendDelta({ tool_calls: [{ index, function: { arguments: piece } }] });
    }
  }
  await reply.finishAfter;

  switch (reply.breakStream) {
    case 'stall':
      return;
    case 'reset':
      response.write('', () => response.destroy());
      return;
    case 'error':
      sendEvent({ error: { message: 'The upstream model failed.' } });
      break;
    case 'end':
      break;
    case undefined:
      sendDelta({}, finishReason);
      sendChunk({ choices: [], usage });
      response.write('data: [DONE]\n\n');
  }
  response.end();
}

export function usageOf(
  { usage, text, calls = [] }: ScriptedReply,
  { raw }: RecordedRequest,
): NonNullable<ScriptedReply['usage']> {
  const tokensIn = (sent: string): number => Math.ceil(sent.length / 4);
  return (
    usage ?? { promptTokens: tokensIn(raw), completionTokens: tokensIn(JSON.stringify([text, calls.map(toWireCall)])) }
  );
}

interface WireCall {
  id?: string;
  type: 'function';
  function: { name: string; arguments: string };
}

export function toWireCall(call: ScriptedCall): WireCall {
  const text = typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments);
  return {
    ...call.fields,
    id: call.id === null ? undefined : (call.id ?? `call_${randomUUID().slice(0, 8)}`),
    type: 'function',
    function: { name: call.name, arguments: text },
  };
}

export function piecesOf(text: string): string[] {
  return text.match(new RegExp(`.{1,${CHARACTERS_PER_CHUNK}}`, 'gsu')) ?? [];
}

export function sendJson(
  response: ServerResponse,
  status: number,
  body: unknown,
  headers: Record<string, string> = {},
): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(body));
}
