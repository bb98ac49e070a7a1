import type { ConnectionOptions } from 'mysql2';

/** The driver's options for a NYX_MYSQL_URL. */
export function connectionOptionsOf(mysqlUrl: string): ConnectionOptions {
  const url = new URL(mysqlUrl);
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || 3306),
    socketPath: url.searchParams.get('socket') ?? undefined,
    ssl: url.searchParams.get('ssl') === 'true' ? { verifyIdentity: true } : undefined,
    user: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
    database: url.pathname.slice(1),
    charset: 'utf8mb4_bin',
    timezone: 'Z',
  };
}
