import { join } from 'node:path';
import { z } from 'zod';
import { readJsonFile, writeJsonFile } from '../jsonFile.ts';

export const INSTALLATION_FILE = 'installation.json';

const installationSchema = z.object({
  owner: z.object({ organizationName: z.string(), email: z.string() }),
  organizationId: z.string(),
  workerId: z.string(),
  /** Unset until this machine's agent has been online once. */
  machineId: z.string().optional(),
});

/** What the first start made. */
export type Installation = z.infer<typeof installationSchema>;

export function readInstallation(folder: string): Installation | undefined {
  return readJsonFile(join(folder, INSTALLATION_FILE), installationSchema);
}

export function saveInstallation(folder: string, installation: Installation): void {
  writeJsonFile(join(folder, INSTALLATION_FILE), installation);
}
