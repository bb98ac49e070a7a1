import { networkEnvironment } from '@nythronix/kit/client/proxySettings';
import type { CallToolResult, Client, Tool as McpTool, Transport } from '@modelcontextprotocol/client';
import { messageOf } from '@nythronix/kit/common/errors';
import { describeUnknownKeys } from '@nythronix/kit/client/modelOptions';
import { pause } from '@nythronix/kit/client/running';
import { type Phrase, phrase, verbatim } from '@nythronix/kit/common/phrase';
import type { Secrets } from '../secrets.ts';
import { SKILL_SERVER_KEYS, skillServerSchema, type SkillServerSettings } from '../settings.ts';

const CONNECT_TIMEOUT_MS = 60_000;
/** A task waits this long after a server's start; a slower server joins a later task. */
const PATIENCE_MS = 10_000;
const RETRY_MS = 30_000;

/** One MCP server. Whatever goes wrong with it becomes its `problem`, and costs only its own tools. */
export class SkillServer {
  readonly name: string;
  tools: McpTool[] = [];
  problem?: Phrase;
  private readonly settings?: SkillServerSettings;
  private readonly secrets: Secrets;
  private readonly closing = new AbortController();
  private readonly callsInFlight = new Map<Promise<unknown>, Client>();
  private client?: Client;
  private connecting?: Promise<void>;
  private patientUntil = 0;
  private retryAt = 0;

  constructor(name: string, entry: unknown, secrets: Secrets) {
    this.name = name;
    this.secrets = secrets;
    const parsed = skillServerSchema.safeParse(entry);
    const unknownKeys = parsed.data && describeUnknownKeys(entry as object, SKILL_SERVER_KEYS);
    this.settings = unknownKeys ? undefined : parsed.data;
    if (entry === undefined) this.problem = phrase('skill.not_listed');
    else if (parsed.error) this.problem = verbatim(`${parsed.error.issues[0]?.message}.`);
    else if (unknownKeys) this.problem = verbatim(`its entry has an ${unknownKeys}.`);
  }

  /** Only the host's list counts. A server's own claim that a tool is read-only does not. */
  isRead(toolName: string): boolean {
    return this.settings?.read_tools.includes(toolName) ?? false;
  }

  keepConnected(): void {
    if (!this.settings || this.client || this.connecting || performance.now() < this.retryAt) return;
    this.connecting = this.connect(this.settings).finally(() => (this.connecting = undefined));
    // One that has failed before does not hold up a task again.
    if (this.retryAt === 0) {
      this.problem = phrase('skill.not_answered');
      this.patientUntil = performance.now() + Math.min(PATIENCE_MS, this.settings.timeout_secs * 1000);
    }
  }

  async whenTried(signal: AbortSignal): Promise<void> {
    const leftMs = this.patientUntil - performance.now();
    if (this.connecting && leftMs > 0) await Promise.race([this.connecting, pause(leftMs, signal)]);
    signal.throwIfAborted();
  }

  /** A call that got no answer is never repeated, since it may still have had its effect. */
  async call(
    name: string,
    input: Record<string, unknown>,
    signal: AbortSignal,
    isRetry = false,
  ): Promise<CallToolResult> {
    this.keepConnected();
    await this.whenTried(signal);
    const { client, settings } = this;
    if (!client || !settings)
      return failure(`The call was not made, because the server is down: ${this.problem?.text}`);
    const result = client.callTool({ name, arguments: input }, { signal, timeout: settings.timeout_secs * 1000 });
    this.callsInFlight.set(result, client);
    try {
      return this.secrets.scrub(await result.finally(() => this.callsInFlight.delete(result)));
    } catch (error) {
      const { ProtocolError, SdkHttpError } = await import('@modelcontextprotocol/client');
      if (error instanceof ProtocolError) return failure(this.explain(error));
      // A hung process or a forgotten session is mended by connecting anew.
      if (!signal.aborted) void this.drop(client);
      const isSessionUnknown = error instanceof SdkHttpError && error.status === 404;
      if (isSessionUnknown && !isRetry) return this.call(name, input, signal, true);
      return failure(
        `The server gave no result, and the call may or may not have had its effect: ${this.explain(error)}`,
      );
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.connecting;
    if (this.client) await this.drop(this.client);
  }

  private async connect(settings: SkillServerSettings): Promise<void> {
    // Most workers have no MCP server, and start sooner without the SDK.
    const { Client } = await import('@modelcontextprotocol/client');
    // Over stdio, asking which revision a server speaks would start it twice.
    const versionNegotiation = { mode: 'url' in settings ? 'auto' : 'legacy' } as const;
    const client = new Client({ name: 'nythronix-worker', version: '1' }, { versionNegotiation });
    const options = { signal: this.closing.signal, timeout: CONNECT_TIMEOUT_MS };
    try {
      await client.connect(await transportFor(settings), options);
      this.tools = this.secrets.scrub((await client.listTools(undefined, options)).tools);
      client.onclose = () => void this.drop(client);
      this.client = client;
      this.problem = undefined;
      this.retryAt = 0;
    } catch (error) {
      this.tools = [];
      this.problem = verbatim(this.explain(error));
      this.retryAt = performance.now() + RETRY_MS;
      await this.drop(client);
    }
  }

  /** No new call takes the client, and other channels' calls on it may still finish. */
  private async drop(client: Client): Promise<void> {
    if (this.client === client) this.client = undefined;
    client.onclose = undefined;
    await Promise.allSettled([...this.callsInFlight].flatMap(([call, owner]) => (owner === client ? [call] : [])));
    await client.close().catch(() => undefined);
  }

  private explain(error: unknown): string {
    return this.secrets.scrubFailure(messageOf(error)).slice(0, 300);
  }
}

function failure(text: string): CallToolResult {
  return { isError: true, content: [{ type: 'text', text }] };
}

/** A child gets its own settings, the proxy, extra CAs and the SDK's few safe variables, never this process's keys. */
async function transportFor(settings: SkillServerSettings): Promise<Transport> {
  if ('url' in settings) {
    const { StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
    return new StreamableHTTPClientTransport(new URL(settings.url), { requestInit: { headers: settings.headers } });
  }
  const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
  const { command, args, env } = settings;
  // What it prints could hold its credentials, so it stays out of the worker's log.
  return new StdioClientTransport({
    command,
    args,
    env: { ...networkEnvironment(process.env), ...env },
    stderr: 'ignore',
  });
}
