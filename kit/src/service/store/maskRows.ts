import { isDeepStrictEqual } from 'node:util';
import { type Masking, textsOf } from '../../common/maskText.ts';
import type { MaskedTable, Row } from './maskedTables.ts';
import type { Session } from './session.ts';

const ROWS_AT_ONCE = 500;

/** The values of a row's key columns. */
export type RowKey = unknown[];

/** One organization's masking, in one table. */
export interface Target extends MaskedTable {
  table: string;
  organizationId: string;
  masking: Masking;
}

const quoted = (column: string): string => `\`${column}\``;
const keyOf = ({ key = ['id'] }: Target): string[] => key.map(quoted);
const scopeOf = ({ scope = 'organization_id = ?' }: Target): string => `(${scope})`;

/** Spelled out, because MariaDB uses no index to compare tuples. */
function past([column, ...columns]: string[], [value, ...values]: RowKey): [string, unknown[]] {
  if (columns.length === 0) return [`${column} > ?`, [value]];
  const [rest, restValues] = past(columns, values);
  return [`(${column} > ? OR ${column} = ? AND ${rest})`, [value, value, ...restValues]];
}

/** Looks at the next few rows inside the database, and takes no lock. `last` is undefined at the table's end. */
export async function searchRows(
  { manager }: Session,
  target: Target,
  after: RowKey | undefined,
): Promise<{ candidates: RowKey[]; searchedCount: number; last?: RowKey }> {
  const { table, index, organizationId, columns = {}, rowsAtOnce = ROWS_AT_ONCE } = target;
  const key = keyOf(target);
  const texts = textsOf(target.masking).map((text) => Buffer.from(text));
  const searched = target.readsEveryRow ? [] : Object.keys(columns);
  const holds = searched.flatMap((column) => texts.map(() => `LOCATE(?, ${quoted(column)}) > 0`)).join(' OR ');
  const [isNext, afterValues] = after ? past(key, after) : ['TRUE', []];
  const rows = await manager.query<Row[]>(
    `SELECT ${key.map((column, at) => `${column} AS key${at}`).join(', ')},
       CASE WHEN NOT ${scopeOf(target)} THEN 'foreign' WHEN ${holds || 'TRUE'} THEN 'holds' ELSE 'clean' END AS finding
     FROM ${table} FORCE INDEX (${index ?? 'PRIMARY'})
     WHERE ${isNext} ${index ? 'AND organization_id = ?' : ''} ORDER BY ${key.join(', ')} LIMIT ${rowsAtOnce}`,
    [organizationId, ...searched.flatMap(() => texts), ...afterValues, ...(index ? [organizationId] : [])],
  );
  const valuesOf = (row: Row): RowKey => key.map((_, at) => row[`key${at}`]);
  return {
    candidates: rows.filter(({ finding }) => finding === 'holds').map(valuesOf),
    searchedCount: rows.filter(({ finding }) => finding !== 'foreign').length,
    last: rows.length === rowsAtOnce ? valuesOf(rows.at(-1)!) : undefined,
  };
}

function whereKey(target: Target): string {
  return `WHERE ${[...keyOf(target).map((column) => `${column} = ?`), scopeOf(target)].join(' AND ')}`;
}

async function readChanges(
  { manager }: Session,
  target: Target,
  key: RowKey,
  lock: '' | 'FOR UPDATE',
): Promise<{ row: Row; changes: Row } | undefined> {
  const { table, organizationId, columns = {}, masking } = target;
  const [row] = await manager.query<Row[]>(`SELECT * FROM ${table} ${whereKey(target)} ${lock}`, [
    ...key,
    organizationId,
  ]);
  if (!row) return undefined;
  const changes = Object.entries(columns)
    .map(([column, mask]) => [column, row[column] === null ? null : mask(row[column], masking, row)] as const)
    .filter(([column, value]) => !isDeepStrictEqual(value, row[column]));
  return changes.length > 0 ? { row, changes: Object.fromEntries(changes) } : undefined;
}

export async function needsMask(session: Session, target: Target, key: RowKey): Promise<boolean> {
  return (await readChanges(session, target, key, '')) !== undefined;
}

/** The row as it now is, or undefined if it held nothing to mask. */
export async function maskRow(transaction: Session, target: Target, key: RowKey): Promise<Row | undefined> {
  const found = await readChanges(transaction, target, key, 'FOR UPDATE');
  if (!found) return undefined;
  const { row, changes } = found;
  for (const [column, derive] of Object.entries(target.derived ?? {})) {
    changes[column] = derive({ ...row, ...changes }, row, transaction.clock.now());
  }
  const assignments = Object.keys(changes).map((column) => `${quoted(column)} = ?`);
  await transaction.manager.query(`UPDATE ${target.table} SET ${assignments.join(', ')} ${whereKey(target)}`, [
    ...Object.values(changes),
    ...key,
    target.organizationId,
  ]);
  return { ...row, ...changes };
}
