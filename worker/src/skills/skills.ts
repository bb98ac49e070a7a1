import { type Phrase, phrase } from '@nythronix/kit/common/phrase';
import type { Secrets } from '../secrets.ts';
import type { Tool, ToolContext, ToolResult } from '../tools/tool.ts';
import { SkillServer } from './skillServer.ts';
import { callOnceApproved, skillTool } from './skillTool.ts';

/** The MCP servers that the worker's preset names. */
export class Skills {
  private readonly configured: Record<string, unknown>;
  private readonly secrets: Secrets;
  private readonly servers = new Map<string, SkillServer>();
  /** For each channel, the problems that it has been told of. */
  private readonly reported = new Map<string, string>();
  private readonly toldOfRefusal = new Set<string>();

  constructor(configured: Record<string, unknown>, secrets: Secrets) {
    this.configured = configured;
    this.secrets = secrets;
  }

  /** Brings the connections in line with the preset, and tries failed ones again, all in the background. */
  use(names: string[]): void {
    for (const [name, server] of this.servers) {
      if (names.includes(name)) continue;
      this.servers.delete(name);
      void server.close();
    }
    for (const name of names) {
      const server = this.servers.get(name) ?? new SkillServer(name, this.configured[name], this.secrets);
      this.servers.set(name, server);
      server.keepConnected();
    }
  }

  /** Sorted, so that the prompt's prefix does not depend on the order in which servers answer. */
  async tools(signal: AbortSignal): Promise<Tool[]> {
    const servers = [...this.servers.values()];
    await Promise.all(servers.map((server) => server.whenTried(signal)));
    const tools = servers.flatMap((server) => server.tools.map((tool) => skillTool(server, tool)));
    // A server may list a tool twice, and a provider refuses that.
    const distinct = new Map(tools.map((tool) => [tool.name, tool]));
    return [...distinct.values()].sort((first, second) => first.name.localeCompare(second.name));
  }

  /** Takes up a card that an earlier process posted, whether or not its server has listed its tools to this one. */
  followCard(context: ToolContext): Promise<ToolResult> {
    return callOnceApproved({}, (name) => this.servers.get(name) ?? this.absentServer(name), context);
  }

  problems(): Phrase[] {
    return [...this.servers.values()].flatMap(({ name, problem }) =>
      problem ? [phrase('skill.missing', { name, cause: problem })] : [],
    );
  }

  /** The problems, unless this channel has already heard these very ones. */
  takeNews(channelId: string): string {
    const problems = this.problems()
      .map(({ text }) => text)
      .join('\n');
    const isNews = problems !== this.reported.get(channelId);
    this.reported.set(channelId, problems);
    return isNews ? problems : '';
  }

  /** True once for each channel, which need not hear at every task that the provider refuses some tools. */
  isFirstRefusal(channelId: string): boolean {
    const isFirst = !this.toldOfRefusal.has(channelId);
    this.toldOfRefusal.add(channelId);
    return isFirst;
  }

  async stop(): Promise<void> {
    await Promise.all([...this.servers.values()].map((server) => server.close()));
  }

  private absentServer(name: string): SkillServer {
    const server = new SkillServer(name, undefined, this.secrets);
    server.problem = phrase('skill.not_in_preset');
    return server;
  }
}
