import { connect, isIP, type Socket } from 'node:net';
import type { ConnectionOptions, SslOptions } from 'mysql2';
import { messageOf } from '../../common/errors.ts';
import { StoreUrl } from '../storeUrl.ts';

/** MySQL's own, but for PREFERRED, which falls back to a plain link. */
const SSL_MODES = ['DISABLED', 'REQUIRED', 'VERIFY_CA', 'VERIFY_IDENTITY'] as const;

/** The driver's options for a NYX_MYSQL_URL. */
export function connectionOptionsOf(mysqlUrl: string): ConnectionOptions {
  const given = new StoreUrl('NYX_MYSQL_URL', mysqlUrl, ['socket', 'ssl', 'ssl-ca', 'ssl-mode']);
  const { host } = given;
  const port = Number(given.url.port || 3306);
  const socketPath = given.parameter('socket');
  const ssl = tlsOptionsOf(given);
  return {
    host,
    port,
    socketPath,
    ssl,
    ...(ssl && isIP(host) && !socketPath ? { stream: () => connectToAddress(host, port) } : {}),
    // Without TLS, a first login to MySQL 8.4 encrypts the password with the server's RSA key. Whoever could swap that
    // key could take over the plain session as well.
    allowPublicKeyRetrieval: true,
    user: given.decoded('username'),
    password: given.decoded('password'),
    database: given.url.pathname.slice(1),
    charset: 'utf8mb4_bin',
    timezone: 'Z',
  };
}

/**
 * The driver gives TLS no name for an IP address, so Node would check the certificate against "localhost". Node looks
 * first at the socket's `_host`, which it sets itself only for a name.
 */
function connectToAddress(host: string, port: number): Socket {
  return Object.assign(connect({ host, port, noDelay: true, keepAlive: true }), { _host: host });
}

function tlsOptionsOf(given: StoreUrl): SslOptions | undefined {
  const ssl = given.choice('ssl', ['true', 'false']);
  const mode = given.choice('ssl-mode', SSL_MODES);
  const ca = given.authority();
  if (ssl !== 'true' && !ca && (mode ?? 'DISABLED') === 'DISABLED') return undefined;
  if (ssl === 'false' || mode === 'DISABLED') throw given.error('its parameters both ask for TLS and turn it off');
  if (mode === 'VERIFY_CA' && !ca) throw given.error('ssl-mode=VERIFY_CA needs ssl-ca');
  if (mode === 'REQUIRED' && !ca && !ssl) return { rejectUnauthorized: false };
  return { ca, verifyIdentity: !ca || (mode ?? 'VERIFY_IDENTITY') === 'VERIFY_IDENTITY' };
}

/** Why a connection failed and, if a certificate was refused, what to do. It ends with no full stop. */
export function connectionFailureOf(error: NodeJS.ErrnoException): string {
  const cause = (messageOf(error) || String(error.code)).replace(/\.$/, '');
  if (error.code !== 'HANDSHAKE_SSL_ERROR') return cause;
  return /altnames|does not match/.test(cause)
    ? `${cause}. Use the host name in the certificate, or add ssl-mode=VERIFY_CA to check its CA alone`
    : `${cause}. For a private CA, add ssl-ca=/path/to/ca.pem to the URL`;
}
