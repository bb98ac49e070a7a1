import { connectionFailureOf, connectionOptionsOf } from '@nythronix/kit/service/store/mysqlUrl';
import { PROBE_TABLE } from '@nythronix/kit/service/store/writeProbe';
import {
  type Connection,
  type ConnectionOptions,
  createConnection,
  escapeId,
  type RowDataPacket,
} from 'mysql2/promise';

/** Runs `work` on a connection of its own to the URL's database. */
export async function withMysql<Result>(
  mysqlUrl: string,
  work: (connection: Connection) => Promise<Result>,
  overrides: ConnectionOptions = {},
): Promise<Result> {
  const options = { ...connectionOptionsOf(mysqlUrl), ...overrides };
  const connection = await createConnection(options).catch((error: NodeJS.ErrnoException) => {
    const place = options.socketPath ?? `${options.host}:${options.port}`;
    const cause = connectionFailureOf(error);
    throw new Error(`Could not use MySQL at ${place}: ${cause}. Check NYX_MYSQL_URL.`, { cause: error });
  });
  try {
    const result = await work(connection);
    await connection.end();
    return result;
  } finally {
    connection.destroy(); // After a failure, a clean end would wait behind rows that nobody reads.
  }
}

/** Creates the URL's database unless it exists. It looks first, since a user may lack the right to create one. */
export async function ensureDatabase(mysqlUrl: string): Promise<void> {
  const { database } = connectionOptionsOf(mysqlUrl);
  const create = async (connection: Connection): Promise<void> => {
    const [found] = await connection.query('SELECT 1 FROM information_schema.schemata WHERE schema_name = ?', [
      database,
    ]);
    if (Array.isArray(found) && found.length > 0) return;
    await connection.query(`CREATE DATABASE IF NOT EXISTS ${escapeId(database, true)} CHARACTER SET utf8mb4`);
  };
  await withMysql(mysqlUrl, create, { database: undefined });
}

export async function listTables(mysql: Connection): Promise<string[]> {
  const [rows] = await mysql.query<RowDataPacket[]>(
    "SELECT table_name AS name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE'",
  );
  return rows
    .map(({ name }) => String(name))
    .filter((name) => name !== PROBE_TABLE)
    .sort();
}
