import type { Fleet } from '../processes/Fleet.ts';
import type { ProcessSpec } from '../processes/ManagedProcess.ts';
import { type MysqlEngine, privateMysql } from './privateMysql.ts';
import { privateRedis } from './privateRedis.ts';
import type { PrivateServer, ServerPlace } from './privateServer.ts';

export interface Stores {
  mysqlUrl: string;
  redisUrl: string;
}

export interface StoreOptions extends ServerPlace, Partial<Stores> {
  mysqlEngine?: MysqlEngine;
}

/** Starts a private MySQL and a private Redis, each unless the URL of an existing one is given. */
export async function startStores(fleet: Fleet, options: StoreOptions, signal?: AbortSignal): Promise<Stores> {
  const specs: ProcessSpec[] = [];
  const use = ({ url, spec }: PrivateServer): string => {
    specs.push(spec);
    return url;
  };
  const mysqlUrl = options.mysqlUrl ?? use(await privateMysql(options, options.mysqlEngine, signal));
  const redisUrl = options.redisUrl ?? use(await privateRedis(options, signal));
  await fleet.start(specs, signal);
  return { mysqlUrl, redisUrl };
}
