import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Fleet } from '@nythronix/deploy/processes/Fleet';
import { ensureDatabase } from '@nythronix/deploy/stores/mysqlConnection';
import { MYSQL_ENGINES } from '@nythronix/deploy/stores/privateMysql';
import { createSocketFolder } from '@nythronix/deploy/stores/socketFolder';
import { startStores, type Stores } from '@nythronix/deploy/stores/startStores';
import { z } from 'zod';
import { atEndOfRun } from './cleanups.ts';
import { temporaryFolder } from './temporaryFolder.ts';

export interface TestStores extends Stores {
  redisPrefix: string;
}

let sharedServers: Promise<Stores> | undefined;

/** A fleet in a temporary folder, stopped at the end of the run. What it starts ends even if the run is killed. */
export function testFleet(folder = temporaryFolder()): Fleet {
  const fleet = new Fleet({ logFolder: join(folder, 'logs'), recordFolder: join(folder, 'processes') });
  atEndOfRun(() => fleet.stop());
  return fleet;
}

/** Starts `mysql` and `redis` in the fleet. `NYX_MYSQL_ENGINE=mysql` picks MySQL 8.4 over MariaDB. */
export function startTestServers(fleet: Fleet, folder: string): Promise<Stores> {
  const mysqlEngine = z.enum(MYSQL_ENGINES).optional().parse(process.env.NYX_MYSQL_ENGINE);
  return startStores(fleet, { folder, socketFolder: createSocketFolder(join(folder, 'stores')).path, mysqlEngine });
}

/** An empty database and a Redis prefix, by default on the one MySQL and Redis that the whole run shares. */
export async function newStores(servers?: Stores): Promise<TestStores> {
  const { mysqlUrl, redisUrl } = servers ?? (await (sharedServers ??= startSharedServers()));
  const name = `test_${randomBytes(6).toString('hex')}`;
  const url = new URL(mysqlUrl);
  url.pathname = name;
  await ensureDatabase(url.href);
  return { mysqlUrl: url.href, redisUrl, redisPrefix: name };
}

function startSharedServers(): Promise<Stores> {
  const folder = temporaryFolder();
  return startTestServers(testFleet(folder), folder);
}
