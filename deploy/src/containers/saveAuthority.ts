import { X509Certificate } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { messageOf, unavailable } from '@nythronix/kit/common/errors';
import { fetchChain } from '@nythronix/kit/client/pinnedAuthority';
import { retryTransient } from '@nythronix/kit/client/retry';

/**
 * Waits for the gateway, and writes its private CA for the supervisor and workers. It believes the first answer, so it
 * is for the network that the services' own calls already cross in plain text.
 */
export async function saveAuthority(server: string, file: string, signal: AbortSignal): Promise<void> {
  const url = new URL(`https://${server}`);
  const chain = await retryTransient(
    () =>
      fetchChain(url, signal).catch((error: unknown) => {
        console.error(`Waiting for ${server}: ${messageOf(error)}`);
        throw unavailable('service.unavailable', messageOf(error));
      }),
    signal,
  );
  const [own, authority] = [chain.at(0), chain.at(-1)].map((der) => der && new X509Certificate(der));
  if (!own?.checkHost(url.hostname) || !authority?.ca) {
    throw new Error(
      `The certificate of ${server} is not for that name. Unset NYX_TLS_CERT, and put a public certificate on a proxy.`,
    );
  }
  await writeFile(file, authority.toString());
}
