import type {
  A_Expr,
  ColumnRef,
  ExplainStmt,
  FuncCall,
  Node,
  RangeVar,
  RawStmt,
  SelectStmt,
  TypeName,
} from 'libpg-query';
import { list } from '../list.ts';
import type { Objection } from '../objection.ts';
import { wildcardMatcher } from '../shell/glob.ts';
import { parseSql } from './parseSql.ts';
import * as known from './postgresqlCatalogue.ts';
import { Problems } from './problems.ts';
import { type Destination, holdsQueryText, isHarmlessPattern, mayCarryQueryText } from './queryText.ts';
import { isSecretSetting, likeToWildcard, mayMatchSecretSetting } from './settings.ts';

/** Nodes that do nothing of their own, beyond what their children do. */
const PLAIN_NODES = new Set(
  list(`A_Const A_ArrayExpr BoolExpr BooleanTest Boolean CaseExpr CaseWhen CoalesceExpr Float Integer List MinMaxExpr
    SQLValueFunction SortBy String WindowDef`),
);
const EXPLAIN_OPTIONS = new Set(list('verbose costs format summary generic_plan'));
const OWN_SETTINGS = ['transaction_read_only', ...Object.keys(known.SESSION_SETTINGS)];

/** The objections to the values of psql's `-c`, which PostgreSQL's own parser reads. */
export function judgePostgresql(commands: readonly string[]): Objection[] {
  const problems = new Problems();
  for (const command of commands) {
    if (command.startsWith('\\')) {
      if (!known.DESCRIBING_COMMAND.test(command)) problems.add('clientCommand');
      continue;
    }
    const parsed = parseSql('postgresql', command);
    if ('error' in parsed) problems.add('unparsed');
    else
      for (const { stmt } of parsed.tree as RawStmt[])
        problems.whileWalking(() => new Statement(problems).judge(stmt!));
  }
  return problems.objections();
}

class Statement {
  private readonly problems: Problems;
  private isExplained = false;
  /** The WITH queries in scope. */
  private queryNames: string[] = [];
  private readonly rowNames = new Set<string>();
  /** By alias, the columns of the functions in FROM. */
  private readonly functionColumns: [string, string[]][] = [];
  private readonly references: string[][] = [];
  private readonly views = new Set<string>();

  constructor(problems: Problems) {
    this.problems = problems;
  }

  judge(node: Node): void {
    if ('VariableShowStmt' in node) return this.setting(node.VariableShowStmt.name ?? '');
    if ('ExplainStmt' in node) this.explain(node.ExplainStmt);
    else this.query(node, 'output');
    for (const names of this.references) this.reference(names);
  }

  private explain({ query, options = [] }: ExplainStmt): void {
    for (const option of options) {
      const name = ('DefElem' in option && option.DefElem.defname) || '';
      if (!EXPLAIN_OPTIONS.has(name)) this.problems.add('syntax', `EXPLAIN ${name.toUpperCase()}`);
    }
    this.isExplained = true;
    this.query(query!, 'output');
  }

  private query(node: Node, destination: Destination): void {
    if ('SelectStmt' in node) this.select(node.SelectStmt, destination);
    else this.problems.add('change', keywordOf(Object.keys(node)[0]!));
  }

  private select(select: SelectStmt, destination: Destination): void {
    const { withClause, intoClause, lockingClause, larg, rarg, targetList = [], fromClause = [], ...rest } = select;
    const { groupClause = [], sortClause = [], ...clauses } = rest;
    if (intoClause) this.problems.add('change', 'INTO');
    if (lockingClause) this.problems.add('change', 'FOR UPDATE');
    if (withClause?.recursive) this.problems.add('syntax', 'RECURSIVE');

    const outerNames = this.queryNames;
    for (const node of withClause?.ctes ?? []) {
      const { ctename = '', ctequery, aliascolnames } = 'CommonTableExpr' in node ? node.CommonTableExpr : {};
      this.query(ctequery!, aliascolnames ? 'expression' : 'named');
      this.queryNames = [...this.queryNames, ctename];
    }
    for (const arm of [larg, rarg]) if (arm) this.select(arm, 'expression');
    for (const source of fromClause) this.source(source, select);
    for (const target of targetList) this.target(target, destination);
    for (const key of [...groupClause, ...sortClause]) {
      if (!queryTextIn('SortBy' in key ? key.SortBy.node : key) || ('SortBy' in key && key.SortBy.useOp))
        this.visit(key);
    }
    this.visit(clauses);
    this.queryNames = outerNames;
  }

  private target(node: Node, destination: Destination): void {
    const { name, val } = 'ResTarget' in node ? node.ResTarget : {};
    const column = queryTextIn(val);
    const isStar = namesOf(val)?.at(-1) === '*';
    if (isStar && destination !== 'expression') this.references.push(['*']);
    else if (!column || !mayCarryQueryText(destination, name ?? (namesOf(val) ? column : 'left'))) this.visit(val);
  }

  private source(node: Node, select: SelectStmt): void {
    if ('RangeVar' in node) return this.relation(node.RangeVar, select);
    if ('JoinExpr' in node) {
      const { larg, rarg, quals, usingClause, isNatural, alias, join_using_alias: usingAlias } = node.JoinExpr;
      if (isNatural || alias || usingAlias) this.problems.add('syntax', isNatural ? 'NATURAL JOIN' : 'JOIN … AS');
      for (const side of [larg, rarg]) this.source(side!, select);
      for (const name of stringsOf(usingClause)) this.column([name]);
      return this.visit(quals);
    }
    if ('RangeSubselect' in node) {
      const { subquery, alias } = node.RangeSubselect;
      this.rowNames.add(alias?.aliasname ?? '');
      return this.query(subquery!, alias?.colnames ? 'expression' : 'named');
    }
    if (!('RangeFunction' in node)) return this.visit(node);
    const { functions = [], alias, coldeflist } = node.RangeFunction;
    // Only these give rows. `name.other` of any other would call the function `other` on its value.
    const [call] = functions.flatMap((one) => ('List' in one ? (one.List.items ?? []) : []));
    const name = call && 'FuncCall' in call ? stringsOf(call.FuncCall.funcname).at(-1)! : '';
    if (!name || functions.length > 1) this.problems.add('syntax', 'ROWS FROM');
    if (!/^pg_(ls|control)_/.test(name)) {
      const own = alias?.aliasname ?? name;
      this.functionColumns.push([own, alias?.colnames ? stringsOf(alias.colnames) : [own]]);
    }
    this.visit([functions, coldeflist]);
  }

  private relation({ catalogname, schemaname, relname = '', alias }: RangeVar, select: SelectStmt): void {
    this.rowNames.add(alias?.aliasname ?? relname);
    if (alias?.colnames) this.problems.add('syntax', `${alias.aliasname}(…)`);
    if (!schemaname && this.queryNames.includes(relname)) return;
    if (known.SECRET_VIEWS.test(relname)) return this.problems.add('secret', relname);
    if (this.isExplained) return;

    const schema = schemaname === 'public' && relname.startsWith('pg_stat_statements') ? undefined : schemaname;
    const isKnown =
      schema === 'information_schema'
        ? known.INFORMATION_SCHEMA.has(relname)
        : known.VIEWS.has(relname) && (schema ?? 'pg_catalog') === 'pg_catalog';
    if (!isKnown || catalogname) return this.problems.add('rows', [schemaname, relname].filter(Boolean).join('.'));
    this.views.add(relname);
    if (relname === 'pg_settings') this.settingsView(select);
  }

  /** Its values pass only for rows that are picked by name. */
  private settingsView({ fromClause = [], whereClause, ...select }: SelectStmt): void {
    const isAlone = fromClause.length === 1 && 'RangeVar' in fromClause[0]!;
    const wildcards = isAlone ? settingsPickedBy(whereClause) : undefined;
    if (!wildcards) {
      const showsValues = /"sval":"(setting|boot_val|reset_val)"|"A_Star"/.test(JSON.stringify([select, whereClause]));
      if (showsValues || !isAlone) this.problems.add('settings');
      return;
    }
    for (const wildcard of wildcards) {
      if (mayMatchSecretSetting('postgresql', wildcard)) this.problems.add('settings');
      const own = OWN_SETTINGS.find((name) => wildcardMatcher(wildcard.toLowerCase())(name));
      if (own) this.problems.add('ownSetting', own);
    }
  }

  private setting(name: string | undefined): void {
    if (name === undefined || name.toLowerCase() === 'all') this.problems.add('settings');
    else if (isSecretSetting(name)) this.problems.add('secret', name);
    else if (OWN_SETTINGS.includes(name.toLowerCase())) this.problems.add('ownSetting', name);
  }

  /** Walks any part of an expression. In the tree, a key with a capital letter names a node's type. */
  private visit(value: unknown): void {
    if (typeof value !== 'object' || value === null) return;
    for (const [key, child] of Object.entries(value)) {
      if (key === 'useOp') this.problems.add('syntax', 'USING');
      else if (!/^[A-Z]/.test(key) || PLAIN_NODES.has(key)) this.visit(child);
      else this.expression({ [key]: child as unknown } as Node);
    }
  }

  private expression(node: Node): void {
    if ('ColumnRef' in node) return this.column(namesOf(node)!);
    if ('FuncCall' in node) return this.call(node.FuncCall);
    if ('A_Expr' in node) return this.operation(node.A_Expr);
    if ('NullTest' in node) return queryTextIn(node.NullTest.arg) ? undefined : this.visit(node.NullTest.arg);
    if ('TypeCast' in node) {
      this.type(node.TypeCast.typeName!);
      return this.visit(node.TypeCast.arg);
    }
    if ('SubLink' in node) {
      const { subLinkType, testexpr, subselect, operName = [] } = node.SubLink;
      if (operName.length > 1) this.problems.add('syntax', 'OPERATOR');
      this.visit(testexpr);
      return this.query(subselect!, subLinkType === 'EXISTS_SUBLINK' ? 'named' : 'expression');
    }
    this.problems.add('syntax', keywordOf(Object.keys(node)[0]!));
  }

  private column(names: string[]): void {
    const name = names.at(-1)!;
    if (!this.isExplained && (name === '*' || holdsQueryText(name))) this.problems.add('queryText', name);
    this.references.push(names);
  }

  /** Judged last, when every alias is known. */
  private reference(names: string[]): void {
    const [name = '', qualifier] = names.toReversed();
    const isCall = this.functionColumns.some(([alias, columns]) => alias === qualifier && !columns.includes(name));
    if (isCall || (qualifier && known.ROW_FUNCTIONS.test(name))) this.problems.add('function', name);
    if (this.isExplained) return;
    if (known.SECRET_COLUMNS.has(name)) this.problems.add('secret', name);
    if (!qualifier && this.rowNames.has(name)) this.problems.add('syntax', name);
    const view = name === '*' && [...this.views].find((one) => known.VIEWS_WITH_SECRET_COLUMN.has(one));
    if (view) this.problems.add('secret', `${view}.*`);
  }

  private call({ funcname, ...rest }: FuncCall): void {
    const name = builtInName(funcname);
    if (known.FILE_FUNCTIONS.test(name)) this.problems.add('secret', name);
    if (name === 'current_setting') this.setting(constantOf(rest.args?.[0]));
    else if (known.ACTING_FUNCTIONS.test(name)) this.problems.add('acts', name);
    else if (!known.FUNCTIONS.has(name)) {
      // It is the commonest way to shorten query text, and deserves the advice.
      const text = /^(substr|substring|regexp_replace)$/.test(name) && queryTextIn(rest.args?.[0]);
      this.problems.add(text ? 'queryText' : 'function', text || name);
    }
    this.visit(rest);
  }

  private operation({ name, lexpr, rexpr }: A_Expr): void {
    if (name?.length !== 1) this.problems.add('syntax', 'OPERATOR');
    const isTest = /^(!?~~?\*?|=|<>)$/.test(stringsOf(name)[0]!);
    if (!(isTest && queryTextIn(lexpr) && isHarmlessPattern(constantOf(rexpr)))) this.visit([lexpr, rexpr]);
  }

  private type({ names, typmods }: TypeName): void {
    if (!known.TYPES.has(builtInName(names))) this.problems.add('syntax', `::${builtInName(names)}`);
    this.visit(typmods);
  }
}

/** The column, if the expression is query text, whole or as `left(column, 100)`. */
function queryTextIn(node: Node | undefined): string | undefined {
  let column = node;
  if (node && 'FuncCall' in node) {
    const { funcname, args = [], funcformat: _format, location: _location, ...rest } = node.FuncCall;
    const length = args[1] && 'A_Const' in args[1] ? (args[1].A_Const.ival?.ival ?? 0) : 0;
    if (builtInName(funcname) !== 'left' || args.length !== 2 || length <= 0 || Object.keys(rest).length > 0)
      return undefined;
    column = args[0];
  }
  const name = namesOf(column)?.at(-1);
  return name && holdsQueryText(name) && !name.startsWith('pg_') ? name : undefined;
}

/** Wildcards for the names that a condition lets through, if it limits them. */
function settingsPickedBy(node: Node | undefined): string[] | undefined {
  if (node && 'BoolExpr' in node) {
    const parts = (node.BoolExpr.args ?? []).map(settingsPickedBy);
    if (node.BoolExpr.boolop === 'AND_EXPR') return parts.find(Boolean);
    return node.BoolExpr.boolop === 'OR_EXPR' && parts.every(Boolean) ? (parts as string[][]).flat() : undefined;
  }
  if (!node || !('A_Expr' in node)) return undefined;
  const { kind = '', name, lexpr, rexpr } = node.A_Expr;
  const isMatch = /^AEXPR_(OP|IN|I?LIKE)$/.test(kind) && /^(=|~~\*?)$/.test(stringsOf(name).join());
  if (!isMatch || namesOf(lexpr)?.join() !== 'name') return undefined;
  const values = (rexpr && 'List' in rexpr ? (rexpr.List.items ?? []) : [rexpr]).map(constantOf);
  return values.every((value) => value !== undefined) ? values.map(likeToWildcard) : undefined;
}

function namesOf(node: Node | undefined): string[] | undefined {
  const reference: ColumnRef | undefined = node && 'ColumnRef' in node ? node.ColumnRef : undefined;
  return reference && stringsOf(reference.fields);
}

function stringsOf(nodes: Node[] = []): string[] {
  return nodes.map((node) => ('String' in node ? (node.String.sval ?? '') : '*'));
}

function builtInName(nodes: Node[] | undefined): string {
  return stringsOf(nodes)
    .join('.')
    .replace(/^pg_catalog\./, '');
}

function constantOf(node: Node | undefined): string | undefined {
  return node && 'A_Const' in node && node.A_Const.sval ? (node.A_Const.sval.sval ?? '') : undefined;
}

/** `AlterSystemStmt` is `ALTER SYSTEM`. */
function keywordOf(nodeType: string): string {
  return nodeType
    .replace(/^(A_|Variable)|(Stmt|Expr)$/g, '')
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toUpperCase();
}
