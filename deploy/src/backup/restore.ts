import { createReadStream, existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { messageOf } from '@nythronix/kit/common/errors';
import { extract } from 'tar';
import { readJsonFile } from '../jsonFile.ts';
import { DataFolder, RESTORING_MARK, SECRETS_FILE } from '../launcher/DataFolder.ts';
import { readInstallation } from '../launcher/installation.ts';
import { withDatabase } from '../launcher/withStores.ts';
import type { Settings } from '../settings.ts';
import {
  BACKUP_FORMAT,
  DATABASE_FILE,
  MANIFEST_FILE,
  manifestSchema,
  OPTIONAL_FILES,
  STANDARD_STREAM,
} from './backupFormat.ts';
import { loadDatabase } from './loadDatabase.ts';

/** Fills an empty data folder and database from a backup, and returns when the backup was made. It never overwrites. */
export async function restore(settings: Settings, archive: string, signal: AbortSignal): Promise<string> {
  if (archive !== STANDARD_STREAM && !existsSync(archive)) throw new Error(`There is no file ${archive}.`);
  const folder = new DataFolder(settings.NYX_DATA_DIR);
  if (readInstallation(folder.path)) {
    throw new Error(`${folder.path} already holds an installation. Set NYX_DATA_DIR to an empty folder.`);
  }
  return folder.withScratch(async (scratch) => {
    const createTime = await unpack(archive, scratch, signal);
    await withDatabase(folder, settings, signal, async (mysqlUrl) => {
      await writeFile(folder.file(RESTORING_MARK), '');
      try {
        await loadDatabase(mysqlUrl, join(scratch, DATABASE_FILE), signal);
        for (const name of [SECRETS_FILE, ...OPTIONAL_FILES].filter((file) => existsSync(join(scratch, file)))) {
          await mkdir(dirname(folder.file(name)), { recursive: true, mode: 0o700 });
          await rename(join(scratch, name), folder.file(name));
        }
      } finally {
        await rm(folder.file(RESTORING_MARK));
      }
    });
    return createTime;
  });
}

async function unpack(archive: string, scratch: string, signal: AbortSignal): Promise<string> {
  try {
    // Node's gunzip checks the length and the checksum, so a cut or damaged file is caught here.
    const unpacker = extract({ cwd: scratch, strict: true, preserveOwner: false });
    const content = archive === STANDARD_STREAM ? process.stdin : createReadStream(archive);
    await pipeline(content, createGunzip(), unpacker, { signal });
  } catch (error) {
    signal.throwIfAborted();
    throw new Error(`${archive} is damaged, or is not a Nythronix backup: ${messageOf(error)}`, { cause: error });
  }
  const manifest = readJsonFile(join(scratch, MANIFEST_FILE), manifestSchema);
  if (manifest && manifest.format > BACKUP_FORMAT)
    throw new Error(`${archive} comes from a later release. Upgrade first.`);
  if (!manifest || ![SECRETS_FILE, DATABASE_FILE].every((name) => existsSync(join(scratch, name)))) {
    throw new Error(`${archive} is not a Nythronix backup.`);
  }
  return manifest.createTime;
}
