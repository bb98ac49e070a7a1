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
  /** Issued by the private CA, which neither browsers nor curl know. */
  isPrivate: boolean;
  /** Each call renews it. */
  current(): Promise<ServerIdentity>;
}

export async function serverCertificate(settings: Settings, database: Database): Promise<ServerCertificate> {
  if (settings.NYX_TLS_CERT ?? settings.NYX_TLS_KEY) return fromSettings('NYX_TLS');

  const { PrivateAuthority } = await import('../domain/privateAuthority.ts');
  const authority = await PrivateAuthority.open(database, settings.NYX_MESH_SECRET);
  const publicHosts = [settings.NYX_PUBLIC_URL, `https://${settings.NYX_PUBLIC_GRPC_ADDRESS}`].map((url) =>
    new URL(url).hostname.replace(/^\[|\]$/g, ''),
  );
  const names = new Set([...publicHosts, ...settings.NYX_TLS_NAMES, hostname(), 'localhost', '127.0.0.1', '::1']);
  return {
    ...(!settings.NYX_TLS_AT_PROXY && { pin: authority.fingerprint, authority: authority.pem }),
    isPrivate: true,
    current: () => authority.issue([...names]),
  };
}

/** Undefined when the HTTP port has no TLS. */
export function cabinetCertificate(settings: Settings, ofGrpcPort: ServerCertificate): ServerCertificate | undefined {
  if (settings.NYX_TLS_CABINET_CERT ?? settings.NYX_TLS_CABINET_KEY) return fromSettings('NYX_TLS_CABINET');
  return settings.NYX_TLS_CABINET ? ofGrpcPort : undefined;
}

/** Read afresh each time, so that files renewed on disk need no restart. */
function fromSettings(prefix: 'NYX_TLS' | 'NYX_TLS_CABINET'): ServerCertificate {
  const names = `${prefix}_CERT and ${prefix}_KEY`;
  return {
    isPrivate: false,
    async current() {
      const { [`${prefix}_CERT` as const]: cert, [`${prefix}_KEY` as const]: key } = readSettings(certificateSettings);
      if (!cert || !key) throw new SettingsError(`${names}: set both, or neither.`);
      try {
        createSecureContext({ cert, key });
      } catch (error) {
        throw new SettingsError(`${names}: they must be a matching pair in PEM (${messageOf(error)}).`);
      }
      return { cert, key };
    },
  };
}
