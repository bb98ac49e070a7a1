import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SettingsError } from '@nythronix/kit/settings';
import { z } from 'zod';

const IDENTITY_FILE = 'credential';
const RESERVED_BYTES = 4096;

const identitySchema = z.object({
  credential: z.string(),
  /** The gateway's private CA in PEM, as the enrolment token pinned it. */
  ca: z.string().optional(),
});

/** What enrolment gives a machine. One file holds it all, so that it is replaced whole or not at all. */
export type Identity = z.infer<typeof identitySchema>;

export async function storedIdentity(folder: string): Promise<Identity | undefined> {
  const path = join(folder, IDENTITY_FILE);
  const text = await readFile(path, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (text === undefined) return undefined;
  try {
    return identitySchema.parse(JSON.parse(text));
  } catch {
    throw new SettingsError(`${path} is damaged. Remove it, and enrol this machine again.`);
  }
}

/** Takes room on the disk before it asks for the identity, so that a full disk does not cost the token. */
export async function storeIdentity(folder: string, obtain: () => Promise<Identity>): Promise<Identity> {
  const path = join(folder, IDENTITY_FILE);
  const draft = `${path}.new`;
  try {
    await writeFile(draft, ' '.repeat(RESERVED_BYTES), { mode: 0o600 });
    const identity = await obtain();
    await writeFile(draft, JSON.stringify(identity), { flag: 'r+', flush: true });
    await rename(draft, path);
    return identity;
  } finally {
    await rm(draft, { force: true });
  }
}
