import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Json, Provider, Route } from './scriptedModelProvider.ts';
import { type ProviderName, PROVIDERS } from './scriptedModelProviders.ts';
import type { RecordedRequest, WireMessage } from './scriptedModelRequest.ts';
import { type ScriptedReply, sendJson } from './scriptedModelWire.ts';

export type { ProviderName } from './scriptedModelProviders.ts';
export type { RecordedRequest, WireMessage } from './scriptedModelRequest.ts';
export type { ScriptedCall, ScriptedReply } from './scriptedModelWire.ts';

const OUT_OF_SCRIPT = 'The script has run out.';

type Answer = string | ScriptedReply;
/** A string is a plain answer. A function may wait, which holds the reply back. */
export type Turn = Answer | ((request: RecordedRequest) => Answer | Promise<Answer>);

/** An OpenAI-compatible server on loopback that answers from a script and records what it is asked. */
export class ScriptedModel {
  readonly apiKey = `sk-scripted-${randomUUID()}`;
  /** Requests made for tasks, oldest first. */
  readonly requests: RecordedRequest[] = [];
  /** Requests that offer no tools, which is how a worker asks for a summary. */
  readonly summaryRequests: RecordedRequest[] = [];
  /** Requests of a worker's connection check, which take no turn of the script. */
  readonly checkRequests: RecordedRequest[] = [];
  /** Why it refused the requests that broke a rule or did not fit. Such a request takes no turn. */
  readonly refusals: string[] = [];
  /** Whose rules it keeps and whose reasoning it adds to each reply. `openai` calls tools only by the Responses API. */
  provider: ProviderName = 'generic';
  /** A longer request is refused, in the provider's words. */
  windowBytes = Infinity;
  /** Answers once the script has run out. */
  otherwise: Turn = OUT_OF_SCRIPT;
  summarize: Turn = 'A scripted summary.';
  check: Turn = ({ toolResults }) => (toolResults.length > 0 ? 'OK' : callTool('list_machines', {}));

  readonly #turns: Turn[] = [];
  readonly #server = createServer((request, response) => {
    this.#answer(request, response).catch((error: unknown) => response.destroy(error as Error));
  });

  static async start(provider: ProviderName = 'generic'): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    model.provider = provider;
    await once(model.#server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get baseUrl(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1`;
  }

  /** The settings that point a worker or a supervisor at this server. */
  get env(): Record<'LITELLM_BASE_URL' | 'LITELLM_API_KEY' | 'LITELLM_MODEL', string> {
    return {
      LITELLM_BASE_URL: this.baseUrl,
      LITELLM_API_KEY: this.apiKey,
      LITELLM_MODEL: PROVIDERS[this.provider].model,
    };
  }

  /** Queues one turn for each of the next requests. */
  script(...turns: Turn[]): void {
    this.#turns.push(...turns);
  }

  /** Forgets the script and the tasks' requests, so that tests can share one worker. */
  reset(): void {
    this.#turns.length = 0;
    this.requests.length = 0;
    this.refusals.length = 0;
    this.windowBytes = Infinity;
    this.otherwise = OUT_OF_SCRIPT;
  }

  async stop(): Promise<void> {
    const closed = once(this.#server.close(), 'close');
    this.#server.closeAllConnections();
    await closed;
  }

  async #answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const raw = await text(incoming);
    const provider: Provider = PROVIDERS[this.provider];
    const fail = ({ status, message, code, headers, body }: NonNullable<ScriptedReply['error']>): void =>
      sendJson(response, status, body ?? provider.errorBody(status, message, code), headers);

    const path = incoming.url ?? '';
    const route = provider.routes[path];
    if (!route) return fail({ status: 404, message: 'Not found.' });
    const key = String(incoming.headers['x-api-key'] ?? incoming.headers.authorization?.replace('Bearer ', ''));
    // Real providers quote the key that they refuse, too.
    if (key !== this.apiKey) return fail({ status: 401, message: `Incorrect API key provided: ${key}.` });

    const request = record(raw, path, route);
    response.on('close', () => (request.abandoned = !response.writableFinished));
    const isSummary = request.toolNames.length === 0;
    const isCheck = raw.includes('This is a connection check.');
    (isCheck ? this.checkRequests : isSummary ? this.summaryRequests : this.requests).push(request);
    const overflow = raw.length > this.windowBytes ? provider.overflow : undefined;
    const fault = route.faultIn(request) ?? faultInHistory(request.messages) ?? overflow;
    if (fault) {
      this.refusals.push(fault);
      return fail({ status: 400, message: fault });
    }

    const turn = isCheck ? this.check : isSummary ? this.summarize : (this.#turns.shift() ?? this.otherwise);
    const answer = typeof turn === 'function' ? await turn(request) : turn;
    const reply = typeof answer === 'string' ? { text: answer } : answer;
    if (reply.error) return fail(reply.error);
    await route.send(response, reply, request);
  }
}

export function callTool(name: string, input: Record<string, unknown>): ScriptedReply {
  return { calls: [{ name, arguments: input }] };
}

export function runCommand(machine: string, command: string, reason = 'To find out.'): ScriptedReply {
  return callTool('run_command', { machine, command, reason });
}

function record(raw: string, path: string, route: Route): RecordedRequest {
  const body = JSON.parse(raw) as Json;
  const { messages, tools } = route.read(body);
  return {
    raw,
    body,
    path,
    messages,
    tools,
    toolNames: tools.map(({ name }) => name),
    reasoningCount: 0,
    last: messages.at(-1)?.content ?? '',
    toolResults: messages.filter(({ role }) => role === 'tool').map(({ content }) => content ?? ''),
    abandoned: false,
  };
}

/** Holds every request to what the strictest real servers demand of a history. */
export function faultInHistory(messages: WireMessage[]): string | undefined {
  const unanswered = new Set<string | undefined>();
  for (const [index, message] of messages.entries()) {
    if (message.role === 'system' && index > 0) return 'A system message must come first.';
    if (!message.content && !message.tool_calls?.length) return 'A message is empty.';
    if (message.role === 'tool') {
      if (!unanswered.delete(message.tool_call_id)) return 'A tool result has no call.';
      continue;
    }
    if (unanswered.size > 0) break;
    for (const call of message.tool_calls ?? []) {
      if (!call.id || unanswered.has(call.id)) return 'A tool call has no id of its own.';
      if (!/^[\w-]{1,64}$/.test(call.function.name)) return 'A tool name is not valid.';
      if (!isJson(call.function.arguments)) return 'Tool arguments are not JSON.';
      unanswered.add(call.id);
    }
  }
  return unanswered.size > 0 ? 'A tool call has no result.' : undefined;
}

function isJson(candidate: string): boolean {
  try {
    JSON.parse(candidate);
    return true;
  } catch {
    return false;
  }
}
