import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Connection as CallbackConnection } from 'mysql2';
import { type Connection, escapeId, type RowDataPacket } from 'mysql2/promise';
import { listTables, withMysql } from '../stores/mysqlConnection.ts';

/** A dump is JSON lines: a table, then each of its rows as an array, then the next table. */
export interface DumpedTable {
  table: string;
  definition: string;
  columns: string[];
}
export type DumpedValue = string | number | null | { base64: string };

// Values pass through as the server spells them, so that nothing is rounded or reordered.
const VERBATIM = { dateStrings: true, jsonStrings: true, supportBigNumbers: true, bigNumberStrings: true };

/** Writes every table as it was at one instant, while the services go on working. */
export function dumpDatabase(mysqlUrl: string, path: string, signal: AbortSignal): Promise<void> {
  const dump = async (mysql: Connection): Promise<void> => {
    await mysql.query("SET time_zone = '+00:00', net_write_timeout = 3600");
    await mysql.query('SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ');
    await mysql.query('START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY');
    await pipeline(dumpLines(mysql), createWriteStream(path, { mode: 0o600 }), { signal });
  };
  return withMysql(mysqlUrl, dump, VERBATIM);
}

async function* dumpLines(mysql: Connection): AsyncGenerator<string> {
  // Only the callback API streams rows.
  const { connection } = mysql as unknown as { connection: CallbackConnection };
  for (const table of await listTables(mysql)) {
    const header = await describeTable(mysql, table);
    yield `${JSON.stringify(header)}\n`;
    const sql = `SELECT ${escapeId(header.columns)} FROM ${escapeId(table)}`;
    for await (const row of connection.query({ sql, rowsAsArray: true }).stream()) {
      const values = (row as unknown[]).map((value) =>
        Buffer.isBuffer(value) ? { base64: value.toString('base64') } : value,
      );
      yield `${JSON.stringify(values)}\n`;
    }
  }
}

async function describeTable(mysql: Connection, table: string): Promise<DumpedTable> {
  const [[created]] = await mysql.query<RowDataPacket[]>('SHOW CREATE TABLE ??', [table]);
  const [columns] = await mysql.query<RowDataPacket[]>(
    `SELECT column_name AS name FROM information_schema.columns
     WHERE table_schema = DATABASE() AND table_name = ? AND COALESCE(generation_expression, '') = ''
     ORDER BY ordinal_position`,
    [table],
  );
  return { table, definition: String(created?.['Create Table']), columns: columns.map(({ name }) => String(name)) };
}
