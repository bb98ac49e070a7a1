import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { isTransient, messageOf, NyxError } from '@nythronix/kit/common/errors';
import { authorityFor } from '@nythronix/kit/client/pinnedAuthority';
import { retryTransient } from '@nythronix/kit/client/retry';
import { SettingsError } from '@nythronix/kit/client/settings';
import { type EnrolRequest, EnrolmentServiceDefinition } from '@nythronix/proto/identity';
import type { AgentSettings } from '../settings.ts';
import { connect } from './gateway.ts';
import { type Identity, storeIdentity } from './identity.ts';

/**
 * Trades the enrolment token for this machine's own credential, and stores it. It waits for an absent gateway,
 * until `onAbsent`, which hears why each attempt failed, throws.
 */
export async function enrol(settings: AgentSettings, onAbsent: (reason: string) => void): Promise<Identity> {
  const { NYX_AGENT_DIR: folder, NYX_ENROL_TOKEN: token, NYX_AGENT_NAME: name = nameOfHost() } = settings;
  if (!token) throw new SettingsError(`NYX_ENROL_TOKEN: it is not set, and ${folder} holds no working credential.`);

  const request = { requestId: randomUUID(), token, name };
  const report = (error: unknown): never => {
    if (isTransient(error)) onAbsent(messageOf(error));
    else if (error instanceof NyxError) throw new SettingsError(`Enrolment was refused: ${error.message}`);
    throw error;
  };
  return storeIdentity(folder, () =>
    retryTransient(() => attempt(settings, request).catch(report), new AbortController().signal),
  );
}

async function attempt(settings: AgentSettings, request: EnrolRequest): Promise<Identity> {
  const ownerChose = settings.NYX_CA !== undefined || settings.NYX_PLAINTEXT;
  const ca = ownerChose ? undefined : await authorityFor(settings.NYX_SERVER, request.token);
  const connection = connect(settings, { ca });
  try {
    const { credential } = await connection.client(EnrolmentServiceDefinition).enrol(request);
    return { credential, ca };
  } finally {
    connection.close();
  }
}

function nameOfHost(): string {
  const name = hostname().replace(/[^\p{L}\p{N}._-]+/gu, '-');
  return name.replace(/^[._-]+/, '') || 'machine';
}
