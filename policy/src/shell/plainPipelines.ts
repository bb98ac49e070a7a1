import type { Command, Script } from 'unbash';
import type { PlannedPipeline } from '../classification.ts';

export interface PlainPipeline {
  runIf: PlannedPipeline['runIf'];
  /** Each command, with the operator that must stand before it in the text. */
  stages: { node: Command; after: string }[];
}

/** The script as a list of pipelines of simple commands, or undefined if it holds any other kind of node. */
export function plainPipelines(script: Script): PlainPipeline[] | undefined {
  const pipelines: PlainPipeline[] = [];
  for (const { command, background } of script.commands) {
    if (background) return undefined;
    const chain = command.type === 'AndOr' ? command : { commands: [command], operators: [] };
    for (const [index, link] of chain.commands.entries()) {
      const pipeline = link.type === 'Pipeline' ? link : { commands: [link], operators: [], prefixes: [] };
      const nodes = pipeline.commands.flatMap((node) => (node.type === 'Command' ? node : []));
      if (pipeline.prefixes.length > 0 || nodes.length < pipeline.commands.length) return undefined;
      const joiner = chain.operators[index - 1] ?? ';';
      pipelines.push({
        runIf: ({ ';': 'always', '&&': 'success', '||': 'failure' } as const)[joiner],
        stages: nodes.map((node, position) => ({ node, after: pipeline.operators[position - 1] ?? joiner })),
      });
    }
  }
  return pipelines;
}

/** The parser recovers from some mistakes by dropping text, so every character between its tokens is accounted for. */
export function coversText(pipelines: readonly PlainPipeline[], source: string): boolean {
  let position = 0;
  for (const { node, after } of pipelines.flatMap(({ stages }) => stages)) {
    const tokens = [...node.prefix, ...(node.name ? [node.name] : []), ...node.suffix];
    // A here-document's body lies between the tokens. Such a command is never a read.
    if (tokens.some((token) => token.type === 'HereDoc')) return true;
    for (const [index, token] of tokens.entries()) {
      const gap = withoutBlanks(source.slice(position, token.pos));
      const isExpected = index > 0 ? gap === '' : position === 0 ? /^\n*$/.test(gap) : separates(gap, after);
      if (!isExpected || token.pos < position) return false;
      if (token.type === 'Word' && token.text !== source.slice(token.pos, token.end)) return false;
      position = token.end;
    }
  }
  return /^;?\n*$/.test(withoutBlanks(source.slice(position)));
}

function withoutBlanks(gap: string): string {
  return gap.replace(/[ \t]|\\\n|#[^\n]*/g, '');
}

function separates(gap: string, operator: string): boolean {
  if (operator === ';') return /^[;\n]\n*$/.test(gap);
  return gap.startsWith(operator) && /^\n*$/.test(gap.slice(operator.length));
}
