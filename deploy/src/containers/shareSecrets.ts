import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { DataFolder } from '../launcher/DataFolder.ts';
import { randomSecret } from '../mesh/secrets.ts';

/**
 * Makes the secrets of docker-compose.yml on the first run, and hands them out on every run. Each folder under `root`
 * is a volume, mounted only into the containers that need what is in it.
 */
export function shareSecrets(folder: DataFolder, root: string): void {
  const share = (name: string, text: string): string => {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.new`, text, { mode: 0o644, flush: true }); // Each image runs as a user of its own.
    renameSync(`${path}.new`, path);
    return text;
  };
  const password = (name: string): string =>
    existsSync(join(root, name)) ? readFileSync(join(root, name), 'utf8') : share(name, randomSecret());

  const { meshSecret, supervisorToken } = folder.readOrCreateSecrets();
  const redisPassword = password('stores/redis-password');
  share('stores/redis.conf', `requirepass ${redisPassword}\n`);
  share('mesh/redis-url', `redis://:${redisPassword}@redis:6379`);
  share('mesh/mysql-url', `mysql://nythronix:${password('stores/mysql-password')}@mysql:3306/nythronix`);
  share('mesh/mesh-secret', meshSecret);
  share('supervisor/token', supervisorToken);
}
