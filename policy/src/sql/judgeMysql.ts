import { list } from '../list.ts';
import type { Objection } from '../objection.ts';
import * as known from './mysqlCatalogue.ts';
import { parseSql } from './parseSql.ts';
import { Problems } from './problems.ts';
import { type Destination, holdsQueryText, isHarmlessPattern, mayCarryQueryText } from './queryText.ts';
import { isSecretSetting, likeToWildcard, mayMatchSecretSetting } from './settings.ts';

/** The parser's own types leave out much of what it gives, so its tree is walked as plain data. */
interface Node {
  [key: string]: unknown;
  type?: string;
}

/** Nodes that do nothing of their own, beyond what their children do. */
const PLAIN_NODES = new Set(
  list(`number bigint bool null single_quote_string expr_list unary_expr case when else interval cast extract window star
    origin ASC DESC`),
);
const QUOTED = /'[^'\\]*'|"[^"\\]*"|`[^`\\]*`/g;
/** Where the client, the server and the parser might each read the text their own way. Quoted text is blanked first. */
const AMBIGUOUS = /[^\n\t -~]|['"`\\#{}]|--|\/\*|\bdelimiter\b/i;
const MAX_DEPTH = 12;

/** The objections to the value of `mysql -e`. `database` is the one that the client starts in. */
export function judgeMysql(script: string, database = ''): Objection[] {
  const problems = new Problems();
  const blanked = script.replace(QUOTED, (text) => '_'.repeat(text.length)).replace(/\\[gG]/g, '; ');
  if (AMBIGUOUS.test(blanked)) problems.add('clientCommand');
  else if (depthOf(blanked) > MAX_DEPTH) problems.add('unparsed');
  else {
    for (const { 0: text, index } of blanked.matchAll(/[^;\s][^;]*/g)) {
      const statement = script.slice(index, index + text.length).trim();
      problems.whileWalking(() => new Statement(problems, database).judge(statement));
    }
  }
  return problems.objections();
}

/** The parser backtracks, and its time grows steeply with nesting. */
function depthOf(text: string): number {
  let depth = 0;
  return Math.max(0, ...(text.match(/[()]/g) ?? []).map((bracket) => (depth += bracket === '(' ? 1 : -1)));
}

class Statement {
  private readonly problems: Problems;
  private readonly database: string;
  private readonly views: string[] = [];
  private hasStar = false;
  private shortenedColumn: string | undefined;
  /** HAVING, ORDER BY and subqueries can name a column by its alias. */
  private readonly textAliases = new Set<string>();
  private readonly usedColumns: string[] = [];

  constructor(problems: Problems, database: string) {
    this.problems = problems;
    this.database = database;
  }

  judge(text: string): void {
    const keyword = /^\w*/.exec(text)![0].toUpperCase();
    if (/^(SHOW|DESC|DESCRIBE)$/.test(keyword)) return this.show(text.replace(/\s+/g, ' '));
    if (keyword !== 'SELECT')
      return this.problems.add(/^(WITH|EXPLAIN|USE|)$/.test(keyword) ? 'syntax' : 'change', keyword || text);
    const select = this.parse(text);
    if (select) this.select(select, 'output');
    const alias = this.usedColumns.find((name) => this.textAliases.has(name.toLowerCase()));
    if (alias) this.problems.add('queryText', alias);
    const view = this.hasStar && this.views.find((name) => known.VIEWS_WITH_SECRET_COLUMN.test(name));
    if (view) this.problems.add('secret', `${view}.*`);
    const shortened = this.hasStar ? '*' : this.shortenedColumn;
    const shortening = this.views.find((name) => known.VIEWS_WITH_SHORTENED_TEXT.test(name));
    if (shortened && shortening) this.problems.add('shortened', `${shortening}.${shortened}`);
  }

  private parse(text: string): Node | undefined {
    const parsed = parseSql('mysql', text);
    const nodes = 'tree' in parsed ? ([parsed.tree].flat() as Node[]) : [];
    if (nodes.length !== 1) this.problems.add('unparsed');
    return nodes[0];
  }

  /** The parser knows few forms of SHOW, so they are listed. It still judges their condition. */
  private show(text: string): void {
    const [, form = text, like, where] = /^(.*?) (?:like ['"]([^'"]*)['"]|where (.*))$/i.exec(text) ?? [];
    if (known.SECRET_SHOW.test(form)) return this.problems.add('secret', form);
    if (!known.SHOW_FORMS.test(form)) return this.problems.add('syntax', form);
    const select = where === undefined ? undefined : this.parse(`SELECT 1 FROM dual WHERE ${where}`);
    if (select) this.select(select, 'expression');
    if (!/^show (\w+ )?variables$/i.test(form)) return;
    const patterns = like === undefined ? variablesPickedBy(select?.['where'] as Node | undefined) : [like];
    if (!patterns || patterns.some((one) => mayMatchSecretSetting('mysql', likeToWildcard(one))))
      this.problems.add('settings');
  }

  private select(node: Node, destination: Destination): void {
    const { type, columns, from, into, locking_read: lock, with: named, _next: next, groupby, orderby, ...rest } = node;
    if (type !== 'select') return this.problems.add('change', String(type).toUpperCase());
    if ((into as Node | null)?.['position']) this.problems.add('change', 'INTO');
    if (lock) this.problems.add('change', 'FOR UPDATE');
    if (named) this.problems.add('syntax', 'WITH');
    if (next) this.select(next as Node, 'expression');

    for (const source of nodesOf(from)) this.source(source);
    for (const { expr, as } of nodesOf(columns)) this.target(expr as Node, as, next ? 'expression' : destination);
    const keys = [
      ...nodesOf((groupby as Node | null)?.['columns']),
      ...nodesOf(orderby).map(({ expr }) => expr as Node),
    ];
    const isText = (key: Node): boolean =>
      !!queryTextIn(key) || this.textAliases.has(columnOf(key)?.toLowerCase() ?? '');
    this.visit([keys.filter((key) => !isText(key)), rest]);
  }

  private target(expression: Node, alias: unknown, destination: Destination): void {
    const column = queryTextIn(expression);
    const name = textOf(alias) ?? columnOf(expression) ?? 'left';
    if (column && known.SHORTENED_COLUMN.test(column)) this.shortenedColumn = column;
    if (columnOf(expression) === '*' && destination !== 'expression') this.hasStar = true;
    else if (!column || !mayCarryQueryText(destination, name)) this.visit(expression);
    else this.textAliases.add(name.toLowerCase());
  }

  private source({ type, db, table, expr, on, using, as: _alias, join: _join, ...rest }: Node): void {
    const odd = Object.keys(rest).find((key) => rest[key] !== null);
    if (odd) this.problems.add('syntax', 'FROM (…)');
    this.visit(on);
    for (const column of nodesOf(using)) this.column(textOf(column) ?? '*');
    if (type === 'dual') return;
    const subquery = (expr as Node | undefined)?.['ast'];
    if (subquery) return this.select(subquery as Node, 'named');
    if (typeof table !== 'string') return this.problems.add('syntax', 'FROM (…)');

    const name = `${textOf(db) ?? this.database}.${table}`.toLowerCase();
    if (known.SECRET_VIEWS.test(name)) this.problems.add('secret', name);
    else if (known.VIEWS.has(name)) this.views.push(name);
    else this.problems.add('rows', name.replace(/^\./, ''));
  }

  private visit(value: unknown): void {
    if (typeof value !== 'object' || value === null) return;
    const node = value as Node;
    const { type } = node;
    if (node['ast']) return this.select(node['ast'] as Node, 'expression');
    // Under ANSI_QUOTES, text in double quotes names a column.
    if (type === 'column_ref' || type === 'double_quote_string') return this.column(columnOf(node) ?? '*');
    if (type === 'var') return this.variable(node);
    if (type === 'function' || type === 'aggr_func') {
      this.call(nameOf(node));
      return this.visit(Object.values({ ...node, name: undefined }));
    }
    if (type === 'binary_expr' && testsQueryText(node)) return;
    if (type && type !== 'binary_expr' && !PLAIN_NODES.has(type)) return this.problems.add('syntax', type);
    for (const child of Object.values(node)) this.visit(child);
  }

  private column(name: string): void {
    // A column with no alias is named by its own text, such as `left(info, 80)`.
    if (name === '*' || holdsQueryText(name) || /left\s*\(|^\(/i.test(name)) this.problems.add('queryText', name);
    else this.usedColumns.push(name);
    if (name.toLowerCase() === known.SECRET_COLUMN) this.problems.add('secret', name);
  }

  private variable({ prefix, name, members }: Node): void {
    const setting = [name, ...(members as unknown[])].join('.').replace(/^(global|session)\./i, '');
    if (prefix !== '@@') this.problems.add('syntax', `@${setting}`);
    else if (isSecretSetting(setting)) this.problems.add('secret', setting);
  }

  private call(name: string): void {
    if (name === 'load_file') this.problems.add('secret', name);
    else if (!known.FUNCTIONS.has(name))
      this.problems.add(known.ACTING_FUNCTIONS.test(name) ? 'acts' : 'function', name);
  }
}

function testsQueryText({ operator, left, right }: Node): boolean {
  const { type, value, escape } = right as Node;
  if (!/^((NOT )?LIKE|IS( NOT)?|=|<>|!=)$/.test(String(operator)) || !queryTextIn(left as Node) || escape) return false;
  return type === 'null' || (type === 'single_quote_string' && isHarmlessPattern(String(value)));
}

/** The column, if the expression is query text, whole or as `left(column, 100)`. */
function queryTextIn(node: Node): string | undefined {
  const [text, length, ...more] = nodesOf((node['args'] as Node | undefined)?.['value']);
  const isStart = node.type === 'function' && nameOf(node) === 'left' && length?.type === 'number' && more.length === 0;
  const name = columnOf(isStart && !node['over'] ? text! : node);
  return name && holdsQueryText(name) ? name : undefined;
}

/** LIKE patterns for the names that the condition of SHOW VARIABLES lets through, if it limits them. */
function variablesPickedBy(node: Node | undefined): string[] | undefined {
  if (node?.type !== 'binary_expr') return undefined;
  const [left, right] = [node['left'] as Node, node['right'] as Node];
  if (node['operator'] === 'OR') {
    const [first, second] = [variablesPickedBy(left), variablesPickedBy(right)];
    return first && second && [...first, ...second];
  }
  const isMatch = /^(=|IN|LIKE)$/.test(String(node['operator'])) && columnOf(left)?.toLowerCase() === 'variable_name';
  const values = right.type === 'expr_list' ? nodesOf(right['value']) : [right];
  const arePlain = values.every(
    ({ type, value, escape }) => type?.endsWith('e_quote_string') && !escape && !/^variable_name$/i.test(String(value)),
  );
  return isMatch && arePlain ? values.map(({ value }) => String(value)) : undefined;
}

function nameOf({ name }: Node): string {
  if (typeof name === 'string') return name.toLowerCase();
  const parts = [...nodesOf((name as Node)['schema']), ...nodesOf((name as Node)['name'])];
  // A quoted name is a stored function's.
  return parts
    .map(({ type, value }) => (type?.includes('quote') ? `"${String(value)}"` : String(value).toLowerCase()))
    .join('.');
}

function columnOf(node: Node): string | undefined {
  if (node.type === 'double_quote_string') return textOf(node);
  return node.type === 'column_ref' ? textOf(node['column']) : undefined;
}

/** A name, which the parser gives as text or as a node. */
function textOf(name: unknown): string | undefined {
  const value = typeof name === 'string' ? name : (name as Node | null | undefined)?.['value'];
  return typeof value === 'string' ? value : undefined;
}

function nodesOf(value: unknown): Node[] {
  return value ? ([value].flat() as Node[]) : [];
}
