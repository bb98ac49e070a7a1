import { randomUUID } from 'node:crypto';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { isTransient, messageOf, NyxError } from '@nythronix/kit/errors';
import type { Logger } from '@nythronix/kit/log';
import { retryTransient } from '@nythronix/kit/retry';
import { SettingsError } from '@nythronix/kit/settings';
import { EnrolmentServiceDefinition } from '@nythronix/proto/identity';
import type { AgentSettings } from '../settings.ts';
import type { Gateway } from './gateway.ts';

const CREDENTIAL_FILE = 'credential';

export async function storedCredential(folder: string): Promise<string | undefined> {
  try {
    return (await readFile(join(folder, CREDENTIAL_FILE), 'utf8')).trim() || undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/** Trades the enrolment token for this machine's own credential, and stores it. It waits for an absent gateway. */
export async function enrol(
  gateway: Gateway,
  { NYX_AGENT_DIR: folder, NYX_ENROL_TOKEN: token, NYX_AGENT_NAME: name = nameOfHost() }: AgentSettings,
  log: Pick<Logger, 'info' | 'warn'>,
  signal = new AbortController().signal,
): Promise<string> {
  if (!token) throw new SettingsError(`NYX_ENROL_TOKEN: it is not set, and ${folder} holds no credential.`);
  const path = join(folder, CREDENTIAL_FILE);
  const draft = `${path}.new`;
  await writeFile(draft, '\n', { mode: 0o600 }); // A full disk must not cost the token.

  const request = { requestId: randomUUID(), token, name };
  const connection = gateway.connect();
  const client = connection.client(EnrolmentServiceDefinition);
  const report = (error: unknown): never => {
    if (isTransient(error)) log.warn(`Cannot enrol yet: ${messageOf(error)}`);
    throw error;
  };
  try {
    const { credential, machineName } = await retryTransient(
      () => client.enrol(request, { signal }).catch(report),
      signal,
    );
    await writeFile(draft, `${credential}\n`, { flush: true });
    await rename(draft, path);
    log.info(`Enrolled as ${machineName}.`);
    return credential;
  } catch (error) {
    throw error instanceof NyxError ? new SettingsError(`Enrolment was refused: ${error.message}`) : error;
  } finally {
    connection.close();
  }
}

function nameOfHost(): string {
  const name = hostname().replace(/[^\p{L}\p{N}._-]+/gu, '-');
  return name.replace(/^[._-]+/, '') || 'machine';
}
