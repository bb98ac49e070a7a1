import { z } from 'zod';
import { bytesOf } from '../prompt/buildTranscript.ts';
import { defineTool, specificationOf, type Tool } from '../tools/tool.ts';
import type { Step } from './step.ts';

/** OpenAI's limit. */
const MAX_TOOLS = 128;
const MAX_FOUND = 5;
const MAX_INDEX_BYTES = 4096;
const FIND_TOOLS = 'find_tools';

/**
 * Chooses the tools that a request offers. The built-in ones always go. Those of MCP servers go too while they fit their
 * share of the prompt; past that, the model searches for them, and is offered those that it found last.
 */
export class Toolbox {
  private readonly builtIn: Tool[];
  private readonly skills: Tool[];
  /** Names of the tools that the provider has refused. */
  private readonly withheld = new Set<string>();
  private isOnDemand = false;
  private shareBytes = 0;

  constructor(builtIn: Tool[], skills: Tool[], promptBytes: number) {
    this.builtIn = builtIn;
    this.skills = skills;
    this.fitTo(promptBytes);
  }

  /** What the model may call, whether or not it is offered at the moment. */
  get all(): Tool[] {
    return [...this.builtIn, ...(this.skills.length > 0 ? [this.finder()] : []), ...this.skills];
  }

  get builtInBytes(): number {
    return sizeOf(this.builtIn);
  }

  /** MCP tools may take a third of what the built-in ones leave. */
  fitTo(promptBytes: number): void {
    this.shareBytes = (promptBytes - this.builtInBytes) / 3;
    const isTooMany = this.builtIn.length + this.skills.length > MAX_TOOLS;
    this.isOnDemand ||= this.skills.length > 0 && (isTooMany || sizeOf(this.skills) > this.shareBytes);
  }

  /** What is loaded follows from the steps, so another process that takes the task up offers the same. */
  offered(steps: readonly Step[]): Tool[] {
    if (!this.isOnDemand) return [...this.builtIn, ...this.skills.filter(({ name }) => !this.withheld.has(name))];
    const calls = steps.flatMap((step) => (step.kind === 'reply' ? step.calls : []));
    const wanted = calls.toReversed().flatMap((call) => {
      if (call.name !== FIND_TOOLS) return this.skills.filter(({ name }) => name === call.name);
      const { query } = JSON.parse(call.arguments) as { query?: unknown };
      return typeof query === 'string' ? this.search(query) : [];
    });
    const loaded = this.loadable(wanted);
    return [...this.builtIn, this.finder(), ...this.skills.filter((tool) => loaded.includes(tool))];
  }

  /**
   * After a refusal that an MCP tool may have caused, offers fewer: not those that the cause names, else only those that
   * the model asks for, else not even those. False if there is none left to blame.
   */
  withholdAfter(cause: string, offered: Tool[]): boolean {
    const suspects = offered.filter((tool) => this.skills.includes(tool));
    const words = new Set(cause.split(/[^\w-]+/));
    const named = suspects.filter(({ name }) => words.has(name));
    if (named.length > 0 || this.isOnDemand) {
      for (const { name } of named.length > 0 ? named : suspects) this.withheld.add(name);
    } else if (suspects.length > 0) this.isOnDemand = true;
    return suspects.length > 0;
  }

  /** The first of these that fit the share together. */
  private loadable(wanted: Tool[]): Tool[] {
    const loaded: Tool[] = [];
    let leftBytes = this.shareBytes - sizeOf([this.finder()]);
    for (const tool of new Set(wanted)) {
      const bytes = sizeOf([tool]);
      if (this.withheld.has(tool.name) || bytes > leftBytes) continue;
      leftBytes -= bytes;
      loaded.push(tool);
    }
    return loaded.slice(0, MAX_TOOLS - this.builtIn.length - 1);
  }

  /** A word counts for more in a name than in a description, and for less the more tools have it. */
  private search(query: string): Tool[] {
    const scores = new Map<Tool, number>();
    const words = new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu));
    for (const word of [...words].slice(0, 20)) {
      const stem = word.replace(/(?<=...)s$/, '');
      const holds = (text: string): boolean => text.toLowerCase().includes(stem);
      const matches = this.skills.filter(({ name, description }) => holds(name) || holds(description));
      for (const tool of matches)
        scores.set(tool, (scores.get(tool) ?? 0) + (holds(tool.name) ? 3 : 1) / matches.length);
    }
    for (const tool of this.skills) if (query.split(/[^\w-]+/).includes(tool.name)) scores.set(tool, Number.MAX_VALUE);
    return [...scores]
      .sort(([, first], [, second]) => second - first)
      .slice(0, MAX_FOUND)
      .map(([tool]) => tool);
  }

  private finder(): Tool {
    const names = this.skills.map(({ name }) => name).join(', ');
    const servers = [...new Set(this.skills.map(({ name }) => name.split('__')[0]))].join(', ');
    const fits = names.length <= Math.min(MAX_INDEX_BYTES, this.shareBytes / 4);
    return defineTool({
      name: FIND_TOOLS,
      description:
        `You have ${this.skills.length} more tools${fits ? `: ${names}` : `, from: ${servers}`}. ` +
        'This searches their names and descriptions, and loads the best matches, which you can then call.',
      schema: z.object({ query: z.string().describe("A few key words in English, or a tool's name.") }),
      run: ({ query }) => Promise.resolve({ text: this.describeFound(this.search(query)) }),
    });
  }

  private describeFound(found: Tool[]): string {
    const loaded = this.loadable(found);
    const lines = found.map((tool) => {
      const state = loaded.includes(tool) ? 'loaded' : 'not loaded: search for its name alone';
      const isUnfit = this.loadable([tool]).length === 0;
      return `- ${tool.name} (${isUnfit ? 'too large for this model, or refused by it' : state}): ${tool.description.slice(0, 200)}`;
    });
    return lines.join('\n') || 'No tool matches. Try other words.';
  }
}

function sizeOf(tools: Tool[]): number {
  return bytesOf(tools.map(specificationOf));
}
