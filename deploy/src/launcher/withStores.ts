import { Fleet } from '../processes/Fleet.ts';
import type { Settings } from '../settings.ts';
import { ensureDatabase } from '../stores/mysqlConnection.ts';
import { createSocketFolder } from '../stores/socketFolder.ts';
import { startStores, type Stores } from '../stores/startStores.ts';
import type { DataFolder } from './DataFolder.ts';

export interface OpenFolder {
  /** What is started in it stops before the stores do. */
  fleet: Fleet;
  stores: Stores;
  socketFolder: string;
}

/** Runs `work` with the MySQL and Redis of a folder that was taken over, and leaves no process behind. */
export async function withStores<Result>(
  folder: DataFolder,
  settings: Settings,
  signal: AbortSignal,
  work: (open: OpenFolder) => Promise<Result>,
): Promise<Result> {
  const fleet = new Fleet({
    logFolder: folder.file('logs'),
    recordFolder: folder.recordFolder,
    onRestart: console.error,
  });
  const sockets = createSocketFolder(folder.file('run/sockets'));
  try {
    const options = {
      folder: folder.path,
      socketFolder: sockets.path,
      mysqlUrl: settings.NYX_MYSQL_URL,
      redisUrl: settings.NYX_REDIS_URL,
      mysqlEngine: settings.NYX_MYSQL_ENGINE,
    };
    const stores = await startStores(fleet, options, signal);
    await ensureDatabase(stores.mysqlUrl);
    return await work({ fleet, stores, socketFolder: sockets.path });
  } finally {
    await fleet.stop();
    sockets.remove();
  }
}

/** Runs `work` on the database of an installation that is not running. */
export async function withDatabase(
  folder: DataFolder,
  settings: Settings,
  signal: AbortSignal,
  work: (mysqlUrl: string) => Promise<void>,
): Promise<void> {
  const unlock = await folder.takeOver(signal);
  try {
    if (settings.NYX_MYSQL_URL) {
      await ensureDatabase(settings.NYX_MYSQL_URL);
      return await work(settings.NYX_MYSQL_URL);
    }
    await withStores(folder, settings, signal, ({ stores }) => work(stores.mysqlUrl));
  } finally {
    unlock();
  }
}
