import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const IDENTITY_FILE = 'credential';
const RESERVED_BYTES = 4096;

/** What enrolment gives a machine. One file holds both, so that they are replaced together or not at all. */
export interface Identity {
  credential: string;
  /** The gateway's private CA in PEM, as the enrolment token pinned it. */
  ca?: string;
}

export async function storedIdentity(folder: string): Promise<Identity | undefined> {
  const text = await readFile(join(folder, IDENTITY_FILE), 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    return '';
  });
  const [, credential, ca] = /^(\S+)\s*(.*)/s.exec(text.trim()) ?? [];
  return credential ? { credential, ca: ca || undefined } : undefined;
}

/** Takes room on the disk before it asks for the identity, so that a full disk does not cost the token. */
export async function storeIdentity(folder: string, obtain: () => Promise<Identity>): Promise<Identity> {
  const path = join(folder, IDENTITY_FILE);
  const draft = `${path}.new`;
  try {
    await writeFile(draft, ' '.repeat(RESERVED_BYTES), { mode: 0o600 });
    const identity = await obtain();
    await writeFile(draft, `${identity.credential}\n${identity.ca ?? ''}`, { flag: 'r+', flush: true });
    await rename(draft, path);
    return identity;
  } finally {
    await rm(draft, { force: true });
  }
}
