import { createHash } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { RecordedRequest, WireMessage, WireTool } from './scriptedModelRequest.ts';
import type { ScriptedReply } from './scriptedModelWire.ts';

// oxlint-disable-next-line typescript/no-explicit-any -- A mock reads whatever a client has sent.
export type Json = Record<string, any>;

/** One path of the scripted server. Whatever its protocol, tests see a request in the terms of Chat Completions. */
export interface Route {
  read(body: Json): { messages: WireMessage[]; tools: WireTool[] };
  /** Why the provider would refuse this request. It also counts the reasoning that came back whole. */
  faultIn(request: RecordedRequest): string | undefined;
  send(response: ServerResponse, reply: ScriptedReply, request: RecordedRequest): Promise<void>;
}

export interface Provider {
  model: string;
  routes: Record<string, Route>;
  /** Its words for a prompt that does not fit. */
  overflow: string;
  errorBody(status: number, message: string, code?: string): unknown;
}

export const THOUGHT = 'Let me look at this step by step.';

/** Stands in for a provider's signature. Cache marks are no part of what is signed. */
export function sign(...signed: unknown[]): string {
  const text = JSON.stringify(signed, (key, value: unknown) => (key === 'cache_control' ? undefined : value));
  return createHash('sha256').update(text).digest('base64');
}

export function textOf(content: unknown): string {
  return Array.isArray(content)
    ? content.map((part: Json) => part['text'] ?? '').join('')
    : ((content as string) ?? '');
}

/** A schema and every schema inside it. */
export function schemasIn(schema: unknown): Json[] {
  if (typeof schema !== 'object' || schema === null) return [];
  const { properties = {}, $defs = {}, items, additionalProperties, anyOf, oneOf, allOf } = schema as Json;
  const inner = [Object.values(properties), Object.values($defs), items, additionalProperties, anyOf, oneOf, allOf];
  return [schema, ...inner.flat().flatMap(schemasIn)];
}

/** What OpenAI refuses in tools. Anthropic refuses the same at the top level. */
export function faultInTools(tools: WireTool[]): string | undefined {
  if (tools.length > 128) return `Invalid 'tools': array too long. Expected at most 128, got ${tools.length}.`;
  for (const { name, parameters = { type: 'object' } } of tools) {
    const lead = `Invalid schema for function '${name}':`;
    if (
      parameters['type'] !== 'object' ||
      ['anyOf', 'oneOf', 'allOf', 'enum', 'not'].some((key) => key in parameters)
    ) {
      return `${lead} the top level must be an object, with no oneOf, allOf or anyOf.`;
    }
    if (schemasIn(parameters).some(({ type, items }) => [type].flat().includes('array') && !items)) {
      return `${lead} array schema missing items.`;
    }
  }
  return undefined;
}

export function startEvents(response: ServerResponse): (event: Json) => void {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  return (event) => void response.write(`event: ${event['type']}\ndata: ${JSON.stringify(event)}\n\n`);
}
