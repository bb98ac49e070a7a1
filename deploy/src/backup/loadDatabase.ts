import { createReadStream } from 'node:fs';
import type { Connection } from 'mysql2/promise';
import split from 'split2';
import { listTables, withMysql } from '../stores/mysqlConnection.ts';
import type { DumpedTable, DumpedValue } from './dumpDatabase.ts';

const BATCH_CHARACTERS = 1024 * 1024;

/** Fills an empty database from a dump. If that fails, the database is left empty. */
export function loadDatabase(mysqlUrl: string, path: string, signal: AbortSignal): Promise<void> {
  return withMysql(mysqlUrl, async (mysql) => {
    if ((await listTables(mysql)).length > 0) {
      throw new Error('The database already holds tables. Restore into an empty one; nothing was changed.');
    }
    await mysql.query("SET time_zone = '+00:00', foreign_key_checks = 0");
    try {
      await loadTables(mysql, path, signal);
    } catch (error) {
      for (const table of await listTables(mysql)) await mysql.query('DROP TABLE ??', [table]);
      throw error;
    }
  });
}

async function loadTables(mysql: Connection, path: string, signal: AbortSignal): Promise<void> {
  let current: DumpedTable | undefined;
  let rows: unknown[][] = [];
  let characters = 0;
  const flush = async (): Promise<void> => {
    if (rows.length > 0) await mysql.query('INSERT INTO ?? (??) VALUES ?', [current?.table, current?.columns, rows]);
    [rows, characters] = [[], 0];
  };

  // Not readline: later Nodes also break lines at U+2028, which JSON leaves in strings.
  for await (const line of createReadStream(path).compose<NodeJS.ReadableStream>(split())) {
    signal.throwIfAborted();
    const entry = JSON.parse(String(line)) as DumpedTable | DumpedValue[];
    if (Array.isArray(entry)) {
      rows.push(
        entry.map((value) => (value && typeof value === 'object' ? Buffer.from(value.base64, 'base64') : value)),
      );
      characters += line.length;
      if (characters > BATCH_CHARACTERS) await flush();
    } else {
      await flush();
      current = entry;
      await mysql.query(entry.definition);
    }
  }
  await flush();
}
