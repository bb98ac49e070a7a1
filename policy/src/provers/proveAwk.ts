import { objection, unseenCode, type Objection } from '../objection.ts';
import type { Finding } from '../reads/rule.ts';
import { reason } from '../reasons.ts';

const TOKEN =
  /[ \t]+|#[^\n]*|"(?:\\[^\n]|[^"\\\n])*"|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?(?![\w.])|[A-Za-z_]\w*|\|\||\+\+|--|[-+*/%^!<>=~?:,;$&|(){}[\]\n]/y;
/**
 * Some awks end the expression at a `/` inside brackets. It may stand only in plain ones such as `[^/]`, which those
 * awks then refuse as unclosed.
 */
const REGEX =
  /\/(?:\\[^\n]|\[(?=[^\]/]*\/)(?!:)[^\][\\\n(){}|<>;]+\]|\[(?!\^\])(?:\[:[a-z]+:\]|\\[^\n]|[^\][\\/\n])+\]|[^[\\/\n])*\//y;

const ENDS_A_VALUE = /^[\w."\])]|^\/./;
/** After these, awks disagree on whether `/` divides or starts a regular expression. */
const AMBIGUOUS_BEFORE_SLASH =
  /^(\/.+|\+\+|--|\$|BEGIN|END|BEGINFILE|ENDFILE|break|case|continue|default|delete|do|else|exit|for|func|function|getline|if|in|length|next|nextfile|switch|while)$/;
const STARTS_AN_EXPRESSION = /^(print|printf|return)$/;
const CONDITION_END = 'if';

const RUNS_COMMAND = unseenCode(reason('policy.awk.runs'));
const UNPROVED = unseenCode(reason('policy.awk.unproved'));
const OPENS_FILES = unseenCode(reason('policy.awk.input'));
const FORBIDDEN = new Map<string, Objection>([
  ['system', RUNS_COMMAND],
  ['|', RUNS_COMMAND],
  ['ENVIRON', objection(reason('policy.awk.environment'), 'secret')],
  ...['ARGV', 'SYMTAB', 'FUNCTAB', 'extension'].map((name) => [name, OPENS_FILES] as const),
]);

/** Proves that an awk program only prints: it has no `system` or pipe, opens no file, and redirects no `print`. */
export function proveAwk(program: string): Finding {
  const tokens = tokenize(program);
  if (!tokens) return { objections: [UNPROVED] };
  const objections = [...new Set(tokens.flatMap((token) => FORBIDDEN.get(token) ?? []))];
  if (tokens.some((token, index) => token === 'getline' && !readsNextLine(tokens, index))) objections.push(OPENS_FILES);
  if (redirectsOutput(tokens)) {
    objections.push(objection(reason('policy.awk.writes'), 'filesystem'));
  }
  return { objections };
}

/** `getline` and `getline name` only move on through the operands. */
function readsNextLine(tokens: readonly string[], index: number): boolean {
  return /^([A-Za-z_]\w*)?[;})\n]/.test(tokens.slice(index + 1, index + 3).join(''));
}

function tokenize(program: string): string[] | undefined {
  const tokens: string[] = [];
  const beforeOpenParentheses: string[] = [];
  let previous = ';';
  for (let position = 0; position < program.length;) {
    const isSlash = program[position] === '/';
    if (isSlash && AMBIGUOUS_BEFORE_SLASH.test(previous)) return undefined;
    const pattern = isSlash && (!ENDS_A_VALUE.test(previous) || STARTS_AN_EXPRESSION.test(previous)) ? REGEX : TOKEN;
    pattern.lastIndex = position;
    const token = pattern.exec(program)?.[0];
    if (token === undefined) return undefined;
    position += token.length;
    if (/^[ \t#]/.test(token)) continue;

    tokens.push(token);
    if (token === '(') beforeOpenParentheses.push(previous);
    const endsCondition = token === ')' && /^(if|while|for|switch)$/.test(beforeOpenParentheses.pop() ?? '');
    previous = endsCondition ? CONDITION_END : token;
  }
  return tokens;
}

/** In a `print` statement, a `>` outside parentheses is a redirection. Anywhere else it compares. */
function redirectsOutput(tokens: readonly string[]): boolean {
  let depth: number | undefined;
  for (const [index, token] of tokens.entries()) {
    if (token === 'print' || token === 'printf') depth = 0;
    else if (depth === undefined) continue;
    else if (token === '(') depth++;
    else if (token === ')') depth--;
    else if (depth > 0) continue;
    else if (token === '>') return true;
    else if (/^[;}]$/.test(token) || (token === '\n' && ENDS_A_VALUE.test(tokens[index - 1] ?? ''))) depth = undefined;
  }
  return false;
}
