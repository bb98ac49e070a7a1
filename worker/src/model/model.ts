import { backoffMs } from '@nythronix/kit/client/retry';
import { pause } from '@nythronix/kit/client/running';
import type { TokenUse } from '@nythronix/proto/chat';
import OpenAI, { APIError } from 'openai';
import type { ChatCompletionFunctionTool, ChatCompletionMessageParam } from 'openai/resources';
import { Stream } from 'openai/streaming';
import type { Secrets } from '../secrets.ts';
import type { ModelOptions, Settings } from '../settings.ts';
import { explainFailure, ModelError } from './modelError.ts';
import { type Chunk, type Reply, ReplyAssembler } from './replyAssembler.ts';

/** On the safe side for logs, and for Cyrillic text. */
const BYTES_PER_TOKEN = 3;
const MAX_ATTEMPTS = 5;
const MAX_RETRY_DELAY_MS = 60_000;

export interface ModelRequest {
  messages: ChatCompletionMessageParam[];
  tools?: ChatCompletionFunctionTool[];
  /** Gets the whole text so far. It starts again when a request is retried. */
  onText?: (text: string) => void;
  /** Gets the cost of each attempt, even one that broke off or was stopped. */
  onTokenUse: (tokenUse: TokenUse) => Promise<void>;
  /** Throws if no further attempt may be made. */
  beforeRetry: () => Promise<unknown>;
  signal: AbortSignal;
}

/** An OpenAI-compatible endpoint. Nothing that goes in or comes out holds a secret of this process. */
export class Model {
  readonly name: string;
  readonly options: ModelOptions;
  /** Why the latest request failed, if it did. */
  problem?: string;
  private readonly client: OpenAI;
  private readonly secrets: Secrets;

  private constructor(name: string, client: OpenAI, options: ModelOptions, secrets: Secrets) {
    this.name = name;
    this.client = client;
    this.options = options;
    this.secrets = secrets;
  }

  /** Undefined when the worker has no profile. */
  static of(settings: Settings, secrets: Secrets): Model | undefined {
    const { LITELLM_BASE_URL: baseURL, LITELLM_API_KEY: apiKey = 'none', LITELLM_MODEL: name } = settings;
    if (!baseURL || !name) return undefined;
    const client = new OpenAI({ baseURL, apiKey, maxRetries: 0, logLevel: 'off' });
    return new Model(name, client, settings.NYX_LLM_OPTIONS, secrets);
  }

  /** The room that is left for a reply. */
  get replyTokens(): number {
    const { context_tokens: window, max_tokens, max_completion_tokens } = this.options;
    return Math.min(max_tokens ?? max_completion_tokens ?? 8192, window / 4);
  }

  /** How large a prompt may be. */
  get promptBytes(): number {
    return Math.floor((this.options.context_tokens - this.replyTokens) * BYTES_PER_TOKEN);
  }

  /** Retries what may pass, and throws a ModelError for the rest. */
  async complete(request: ModelRequest): Promise<Reply> {
    for (let attempt = 1; ; attempt++) {
      if (attempt > 1) await request.beforeRetry();
      request.signal.throwIfAborted();
      const outcome = await this.attempt(request);
      if (!(outcome instanceof ModelError)) return outcome;
      if (outcome.kind !== 'passing') throw outcome;
      if (attempt === MAX_ATTEMPTS) throw new ModelError('fatal', `${outcome.message} I tried ${attempt} times.`);
      const delayMs =
        outcome.retryAfterMs ?? backoffMs(attempt - 1, this.options.first_retry_secs * 1000, MAX_RETRY_DELAY_MS);
      await pause(Math.min(delayMs, MAX_RETRY_DELAY_MS), request.signal);
    }
  }

  private async attempt(request: ModelRequest): Promise<Reply | ModelError> {
    let tokenUse: TokenUse | undefined;
    try {
      const reply = await this.ask(request, (spent) => (tokenUse = spent));
      this.problem = undefined;
      return this.secrets.scrub(reply);
    } catch (thrown) {
      request.signal.throwIfAborted();
      const error = explainFailure(thrown, (text) => this.secrets.scrubFailure(text));
      this.problem = error.message;
      return error;
    } finally {
      if (tokenUse) await request.onTokenUse(tokenUse);
    }
  }

  private async ask(
    { messages, tools, onText, signal }: ModelRequest,
    noteCost: (spent: TokenUse) => void,
  ): Promise<Reply> {
    const { stream, max_tokens, max_completion_tokens, temperature, extra_body, idle_timeout_secs } = this.options;
    const body = {
      ...extra_body,
      model: this.name,
      ...this.secrets.scrub({ tools, messages }),
      ...(stream && { stream, stream_options: { include_usage: true } }),
      max_tokens,
      max_completion_tokens,
      temperature,
    };

    // The client's own timeout does not cover a body that stalls.
    const call = new AbortController();
    const abort = (): void => call.abort();
    const idleTimer = setTimeout(abort, idle_timeout_secs * 1000);
    signal.addEventListener('abort', abort);
    const assembler = new ReplyAssembler();
    let hasBegun = false;
    try {
      const response = await this.client.post('/chat/completions', { body, signal: call.signal }).asResponse();
      for await (const chunk of await this.chunksOf(response)) {
        hasBegun = true;
        idleTimer.refresh();
        assembler.add(chunk);
        if (assembler.isOverlong) {
          abort();
          break;
        }
        onText?.(assembler.text);
      }
    } catch (error) {
      if (!call.signal.aborted && !assembler.isFinished) throw error;
    } finally {
      clearTimeout(idleTimer);
      signal.removeEventListener('abort', abort);
      // A request that was refused costs nothing; one that was abandoned has cost its prompt.
      if (hasBegun || call.signal.aborted) {
        noteCost(
          assembler.tokenUse((bytes) => Math.ceil(bytes / BYTES_PER_TOKEN), Buffer.byteLength(JSON.stringify(body))),
        );
      }
    }

    // A stream that is aborted, or ended early, just stops.
    signal.throwIfAborted();
    if (assembler.isFinished) return assembler.reply();
    throw new ModelError(
      'passing',
      call.signal.aborted
        ? `The model was silent for ${idle_timeout_secs} s. For a slow one, raise idle_timeout_secs in the LLM profile.`
        : "The model's reply broke off, or LITELLM_BASE_URL is not an OpenAI-compatible endpoint.",
    );
  }

  /** Some servers answer a streaming request with one plain body. */
  private async chunksOf(response: Response): Promise<AsyncIterable<Chunk> | Chunk[]> {
    if (!response.headers.get('content-type')?.includes('application/json')) {
      return Stream.fromSSEResponse<Chunk>(response, new AbortController(), this.client);
    }
    const body = (await response.json()) as Chunk & { error?: object };
    if (body.error) throw new APIError(undefined, body.error, undefined, response.headers);
    return [body];
  }
}
