import { z } from 'zod';
import { INSTALLATION_FILE } from '../launcher/installation.ts';

export const BACKUP_FORMAT = 1;
/** In place of a file's name: stdout for a backup, stdin for a restore. */
export const STANDARD_STREAM = '-';
export const MANIFEST_FILE = 'manifest.json';
export const DATABASE_FILE = 'database.jsonl';

/** What a backup takes from the data folder beside the secrets, where they exist. */
export const OPTIONAL_FILES = [INSTALLATION_FILE, 'agent/credential'];

export const manifestSchema = z.object({ format: z.number(), createTime: z.string() });
