import { hostname } from 'node:os';
import { createSecureContext } from 'node:tls';
import type { Database } from '@nythronix/kit/service/store/database';
import { messageOf } from '@nythronix/kit/common/errors';
import { readSettings, SettingsError } from '@nythronix/kit/client/settings';
import type { ServerIdentity } from '../domain/privateAuthority.ts';
import { certificateSettings, type Settings } from '../settings.ts';

export interface ServerCertificate {
  /** The fingerprint that codes carry. Undefined when clients meet a public certificate. */
  pin?: string;
  /** The CA with that fingerprint, in PEM. */
  authority?: string;
  /** Each call renews it. */
  current(): Promise<ServerIdentity>;
}

export async function serverCertificate(settings: Settings, database: Database): Promise<ServerCertificate> {
  if (settings.NYX_TLS_CERT ?? settings.NYX_TLS_KEY) return { current: async () => readPublic() };

  const { PrivateAuthority } = await import('../domain/privateAuthority.ts');
  const authority = await PrivateAuthority.open(database, settings.NYX_MESH_SECRET);
  const publicHosts = [settings.NYX_PUBLIC_URL, `https://${settings.NYX_PUBLIC_GRPC_ADDRESS}`].map((url) =>
    new URL(url).hostname.replace(/^\[|\]$/g, ''),
  );
  const names = new Set([...publicHosts, ...settings.NYX_TLS_NAMES, hostname(), 'localhost', '127.0.0.1', '::1']);
  return {
    ...(!settings.NYX_TLS_AT_PROXY && { pin: authority.fingerprint, authority: authority.pem }),
    current: () => authority.issue([...names]),
  };
}

/** Read afresh, so that files renewed on disk need no restart. */
function readPublic(): ServerIdentity {
  const { NYX_TLS_CERT: cert, NYX_TLS_KEY: key } = readSettings(certificateSettings);
  if (!cert || !key) throw new SettingsError('NYX_TLS_CERT and NYX_TLS_KEY: set both, or neither.');
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    throw new SettingsError(`NYX_TLS_CERT and NYX_TLS_KEY: they must be a matching pair in PEM (${messageOf(error)}).`);
  }
  return { cert, key };
}
