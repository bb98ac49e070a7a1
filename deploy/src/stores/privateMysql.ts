import { existsSync } from 'node:fs';
import { mkdir, realpath, rename, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { baseEnvironment } from '../processes/baseEnvironment.ts';
import { runToEnd } from '../processes/runToEnd.ts';
import { findAnyProgram, type Program, type ProgramSource } from '../programs/findProgram.ts';
import { withProgress } from '../withProgress.ts';
import { BOTH_SERVERS } from './bothServers.ts';
import { createSocketFolder } from './socketFolder.ts';
import type { PrivateServer, ServerPlace } from './privateServer.ts';

export const MYSQL_ENGINES = ['mariadb', 'mysql'] as const;
export type MysqlEngine = (typeof MYSQL_ENGINES)[number];

export const MYSQL_SERVERS: Record<MysqlEngine, ProgramSource> = {
  mariadb: {
    name: 'mariadbd',
    debian: { packages: ['mariadb-server-core', 'mariadb-client-core'], path: 'usr/sbin/mariadbd' },
    byHand: BOTH_SERVERS,
  },
  mysql: {
    name: 'mysqld',
    condaForge: ['mysql-server=8.4'],
    byHand: { ...BOTH_SERVERS, packages: { brew: 'mysql redis' } },
    accepts: async (path) => !(await runToEnd(path, ['--version'])).includes('MariaDB'),
  },
};

const AS_ROOT = process.getuid?.() === 0 ? ['--user=root'] : [];
const STORAGE_OPTIONS = ['--innodb-use-native-aio=0', '--loose-innodb-log-file-size=48M'];
const SERVER_OPTIONS = [
  '--skip-networking',
  '--skip-log-bin',
  '--loose-mysqlx=OFF',
  '--performance-schema=OFF',
  '--character-set-server=utf8mb4',
  '--default-time-zone=+00:00',
  '--max-connections=500',
  '--max-allowed-packet=64M',
];

/** A MariaDB or MySQL that only this user can reach, through a Unix socket. Its `root` has no password. */
export async function privateMysql(
  place: ServerPlace,
  wantedEngine: MysqlEngine | undefined,
  signal?: AbortSignal,
): Promise<PrivateServer> {
  // Neither engine opens the other's files, so a data folder stays with the one that made it.
  const storedEngine = MYSQL_ENGINES.find((engine) => existsSync(join(place.folder, engine)));
  const required = storedEngine ?? wantedEngine;
  const candidates = (required ? [required] : MYSQL_ENGINES).map((engine) => ({ ...MYSQL_SERVERS[engine], engine }));
  const { source, program } = await findAnyProgram(candidates, signal);
  const { engine } = source;

  const folder = join(place.folder, engine);
  const socket = join(place.socketFolder, 'mysql.sock');
  const baseFolder = dirname(dirname(await realpath(program.path)));
  if (!storedEngine) {
    await withProgress('Creating the database', () => initialize({ engine, program, baseFolder, folder }, signal));
  }
  const paths = [`--basedir=${baseFolder}`, `--datadir=${folder}`, `--socket=${socket}`, '--pid-file=server.pid'];
  // A server deletes the temporary tables that it finds as it starts, so no two may share a folder for them.
  paths.push(`--tmpdir=${place.socketFolder}`);
  return {
    url: `mysql://root@localhost/nythronix?socket=${socket}`,
    spec: {
      name: 'mysql',
      command: program.path,
      args: ['--no-defaults', ...AS_ROOT, ...paths, ...STORAGE_OPTIONS, ...SERVER_OPTIONS],
      env: { ...baseEnvironment(), ...program.env },
      readyLine: /: ready for connections/,
      stopGraceMs: 60_000,
    },
  };
}

interface Server {
  engine: MysqlEngine;
  program: Program;
}

async function initialize(
  { engine, program, baseFolder, folder }: Server & { baseFolder: string; folder: string },
  signal?: AbortSignal,
): Promise<void> {
  const unfinished = `${folder}.new`;
  await rm(unfinished, { recursive: true, force: true });
  await mkdir(unfinished, { recursive: true, mode: 0o700 });

  // MariaDB's installer is a shell script that splits paths at spaces, so it is given links with plain names.
  const links = createSocketFolder();
  try {
    const [base, data] = [join(links.path, 'base'), join(links.path, 'data')];
    await symlink(baseFolder, base);
    await symlink(unfinished, data);
    const [installer, ...options] =
      engine === 'mariadb'
        ? [
            join(base, 'bin/mariadb-install-db'),
            '--auth-root-authentication-method=normal',
            '--skip-test-db',
            '--force',
          ]
        : [program.path, '--initialize-insecure', ...AS_ROOT];
    const paths = [`--basedir=${base}`, `--datadir=${data}/`, `--tmpdir=${links.path}`];
    const args = ['--no-defaults', ...paths, ...options, ...STORAGE_OPTIONS];
    await runToEnd(installer, args, { env: { ...baseEnvironment(), ...program.env }, signal });
  } finally {
    links.remove();
  }
  await rename(unfinished, folder);
}
