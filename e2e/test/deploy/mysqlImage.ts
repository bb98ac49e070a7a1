import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runToEnd } from '@nythronix/deploy/processes/runToEnd';
import { findProgram } from '@nythronix/deploy/programs/findProgram';
import { MYSQL_SERVERS } from '@nythronix/deploy/stores/privateMysql';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { format } from 'mysql2';

const AS_ROOT = process.getuid?.() === 0 ? ['--user=root'] : [];
let emptyData: Promise<string> | undefined;

/**
 * A process that does what the image mysql:8.4 does with its variables, on conda-forge's MySQL 8.4.
 * No client logs in to set it up: that would fill the server's login cache, and hide a client that cannot be the first.
 */
export async function mysqlLikeImage({ port, flags, database, user, password, rootPassword }) {
  const { path } = await findProgram(MYSQL_SERVERS.mysql);
  const folder = temporaryFolder();
  const [data, setUp, socket] = ['data', 'set-up.sql', 'mysql.sock'].map((name) => join(folder, name));
  cpSync(await (emptyData ??= initialize(path)), data, { recursive: true });
  const statements = [
    format("ALTER USER 'root'@'localhost' IDENTIFIED BY ?;", [rootPassword]),
    format('CREATE DATABASE IF NOT EXISTS ??;', [database]),
    format("CREATE USER IF NOT EXISTS ?@'%' IDENTIFIED BY ?;", [user, password]),
    format("GRANT ALL ON ??.* TO ?@'%';", [database, user]),
  ];
  writeFileSync(setUp, statements.join('\n'));
  const place = [`--datadir=${data}`, `--tmpdir=${folder}`, `--socket=${socket}`, `--init-file=${setUp}`];
  const network = ['--bind-address=127.0.0.1', `--port=${port}`, '--mysqlx=OFF', '--skip-name-resolve'];
  const args = ['--no-defaults', ...AS_ROOT, ...place, ...network, ...flags];
  return {
    spec: { name: 'mysql', command: path, args, env: {}, readyLine: /: ready for connections/ },
    rootUrl: `mysql://root:${rootPassword}@localhost/${database}?socket=${socket}`,
    data,
  };
}

async function initialize(mysqld: string) {
  const folder = temporaryFolder();
  const data = join(folder, 'data');
  await runToEnd(mysqld, [
    '--no-defaults',
    ...AS_ROOT,
    '--initialize-insecure',
    `--datadir=${data}`,
    `--tmpdir=${folder}`,
  ]);
  return data;
}
