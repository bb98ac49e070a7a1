import { forEachChild, parse, type Command, type Redirection, type SyntaxNode } from 'unbash';
import { checkDepth, tooDeep } from '../limits.ts';
import { objection, quoted, unseenCode, type Objection } from '../objection.ts';
import type { Phrase } from '../phrase.ts';
import { reason } from '../reasons.ts';
import { revealAsText } from '../reveal.ts';
import { coversText, plainPipelines, type PlainPipeline } from './plainPipelines.ts';
import { literalWord, toShellWords, type ShellWord } from './shellWord.ts';

export interface SimpleCommand {
  text: string;
  words: ShellWord[];
  assignedNames: string[];
  /** Every redirection but `2>&1`. */
  redirects: Redirect[];
  mergeStderr: boolean;
  pipedFrom?: SimpleCommand;
  depth: number;
}

export interface Redirect {
  text: string;
  operator: string;
  /** The path, or the text of a here-document. */
  target: ShellWord;
}

export interface ParsedScript {
  /** Every simple command, however deeply it is nested. */
  commands: SimpleCommand[];
  /** Objections to the syntax. With none, `pipelines` is the whole script. */
  objections: Objection[];
  pipelines: { runIf: PlainPipeline['runIf']; commands: SimpleCommand[] }[];
}

const SUBSTITUTION = reason('policy.substitution');
const CONTROL_FLOW = reason('policy.control_flow');
const NESTING_NODES: Partial<Record<SyntaxNode['type'], Phrase>> = {
  CommandExpansion: SUBSTITUTION,
  ProcessSubstitution: SUBSTITUTION,
  ArithmeticCommandExpansion: SUBSTITUTION,
  ParameterExpansion: reason('policy.variable'),
  If: CONTROL_FLOW,
  For: CONTROL_FLOW,
  While: CONTROL_FLOW,
  Case: CONTROL_FLOW,
  Select: CONTROL_FLOW,
  Subshell: CONTROL_FLOW,
  BraceGroup: CONTROL_FLOW,
  Function: CONTROL_FLOW,
  Coproc: CONTROL_FLOW,
};
/** Bash evaluates text in these as code, and the parser does not always see it. */
const EVALUATING_NODES = new Set(['ArithmeticExpansion', 'ArithmeticCommand', 'ArithmeticFor', 'TestCommand']);
const SECRET_VARIABLE = /pass|secret|token|key|credential|_pwd|database_url|_dsn/i;
const HIDDEN_CHARACTER = /(?![\t\n])[\p{Cc}\p{Cf}\p{Cs}]/u;

/** Parses bash, and fails closed: whatever is not understood in full becomes an objection. */
export function parseScript(source: string, depth: number): ParsedScript {
  checkDepth(depth);
  const script = parseWithinStack(source);
  const collector = new Collector();
  collector.visit(script, source, depth);
  const { commands, objections } = collector;

  const hidden = HIDDEN_CHARACTER.exec(source)?.[0];
  if (hidden) {
    const name = hidden === '\r' ? reason('policy.carriage_return') : revealAsText(hidden);
    objections.push(objection(reason('policy.hidden_character', { character: name })));
  }
  const plain = plainPipelines(script);
  if (plain ? !coversText(plain, source) : objections.length === 0) {
    objections.push(unseenCode(reason('policy.not_understood')));
  }
  const pipelines = (plain ?? []).map(({ runIf, stages }) => ({
    runIf,
    commands: stages.flatMap(({ node }) => commands.get(node) ?? []),
  }));
  return { commands: [...commands.values()], objections, pipelines };
}

/** The parser recurses without a limit on some forms, such as a function whose body is a function. */
function parseWithinStack(source: string): ReturnType<typeof parse> {
  try {
    return parse(source);
  } catch (error) {
    throw error instanceof RangeError ? tooDeep() : error;
  }
}

class Collector {
  readonly commands = new Map<SyntaxNode, SimpleCommand>();
  readonly objections: Objection[] = [];

  visit(node: SyntaxNode, outerSource: string, depth: number): void {
    checkDepth(depth);
    const source = (node.type === 'Script' && node.source) || outerSource;
    const nestingReason = NESTING_NODES[node.type];
    if (nestingReason) this.objections.push(objection(nestingReason, 'shell'));
    if (node.type === 'Command') this.commands.set(node, toSimpleCommand(node, source, depth));
    this.noteSyntax(node, source, depth);

    if (EVALUATING_NODES.has(node.type)) {
      const text = quoted(source.slice(node.pos, node.end));
      this.objections.push(unseenCode(reason('policy.evaluated', { code: text })));
    }
    const nests = nestingReason !== undefined || /^(Arithmetic|Test)(Expansion|Group)$/.test(node.type);
    forEachChild(node, (child) => this.visit(child, source, depth + Number(nests)));
    if (node.type === 'Pipeline') this.connect(node.commands, node.operators);
  }

  private noteSyntax(node: SyntaxNode, source: string, depth: number): void {
    if (node.type === 'Script') {
      const error = node.errors?.[0];
      if (error) this.objections.push(unseenCode(reason('policy.syntax_error', { error: quoted(error.message) })));
    } else if (node.type === 'Statement' && node.background) {
      this.objections.push(objection(reason('policy.background')));
    } else if (node.type === 'Time' || node.type === 'Negation') {
      this.objections.push(
        objection(reason('policy.needs_shell', { syntax: quoted(source.slice(node.pos, node.end)) })),
      );
    } else if (node.type === 'SimpleExpansion' || node.type === 'ParameterExpansion') {
      if (SECRET_VARIABLE.test(node.type === 'SimpleExpansion' ? node.text : node.parameter)) {
        this.objections.push(objection(reason('policy.secret.variable', { name: quoted(node.text) }), 'secret'));
      }
    } else if (node.type === 'Redirected') {
      const text = source.slice(node.command.end, node.end).trim();
      this.commands.set(node, { text, words: [], assignedNames: [], ...toRedirects(node.redirects, source), depth });
    }
  }

  private connect(nodes: readonly SyntaxNode[], operators: readonly string[]): void {
    const stages = nodes.map((node) => this.commands.get(node));
    stages.forEach((stage, index) => {
      if (!stage) return;
      stage.pipedFrom = stages[index - 1];
      stage.mergeStderr ||= operators[index] === '|&';
    });
  }
}

function toSimpleCommand(node: Command, source: string, depth: number): SimpleCommand {
  const words = [...(node.name ? [node.name] : []), ...node.args];
  return {
    text: source.slice(node.pos, node.end),
    words: words.flatMap((word) => (word.type === 'Word' ? toShellWords(word) : literalWord(word.text))),
    assignedNames: node.prefix.flatMap((item) => (item.type === 'Assignment' ? item.name : [])),
    ...toRedirects(node.redirects, source),
    depth,
  };
}

function toRedirects(nodes: readonly Redirection[], source: string): Pick<SimpleCommand, 'redirects' | 'mergeStderr'> {
  const all = nodes.map((node) => ({
    text: source.slice(node.pos, node.end),
    operator: node.operator,
    target: targetOf(node),
  }));
  const redirects = all.filter(({ text }) => text !== '2>&1');
  return { redirects, mergeStderr: redirects.length < all.length };
}

function targetOf(node: Redirection): ShellWord {
  // The commands inside an expanding here-document are collected on their own.
  if (node.type === 'HereDoc') {
    const { parts, text } = node.body;
    return literalWord(parts?.map((part) => (part.type === 'Literal' ? part.value : '$_')).join('') ?? text);
  }
  return (node.target && toShellWords(node.target)[0]) ?? literalWord('');
}
