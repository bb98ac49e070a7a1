import { existsSync } from 'node:fs';
import { cp, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { create as createArchive } from 'tar';
import { writeJsonFile } from '../jsonFile.ts';
import { DataFolder, SECRETS_FILE } from '../launcher/DataFolder.ts';
import { withDatabase } from '../launcher/withStores.ts';
import type { Settings } from '../settings.ts';
import { BACKUP_FORMAT, DATABASE_FILE, MANIFEST_FILE, OPTIONAL_FILES, STANDARD_STREAM } from './backupFormat.ts';
import { dumpDatabase } from './dumpDatabase.ts';

/**
 * Writes the database and the keys to one archive, whether Nythronix runs or not. The file `-` is stdout.
 * Returns where it was written.
 */
export async function backUp(settings: Settings, file: string | undefined, signal: AbortSignal): Promise<string> {
  const createTime = new Date().toISOString();
  const archive = file ?? `nythronix-${createTime.slice(0, 19).replaceAll(':', '')}.tar.gz`;
  if (archive === STANDARD_STREAM && process.stdout.isTTY) throw new Error('Redirect the backup to a file.');
  if (archive !== STANDARD_STREAM && existsSync(archive)) throw new Error(`${archive} exists. Name a new file.`);
  const folder = new DataFolder(settings.NYX_DATA_DIR);
  const secrets = folder.readSecrets();

  await folder.withScratch(async (scratch) => {
    writeJsonFile(join(scratch, MANIFEST_FILE), { format: BACKUP_FORMAT, createTime });
    writeJsonFile(join(scratch, SECRETS_FILE), secrets);
    const present = OPTIONAL_FILES.filter((name) => existsSync(folder.file(name)));
    for (const name of present) await cp(folder.file(name), join(scratch, name));

    const dump = (mysqlUrl: string): Promise<void> => dumpDatabase(mysqlUrl, join(scratch, DATABASE_FILE), signal);
    const mysqlUrl = folder.runningCopy()?.mysqlUrl ?? settings.NYX_MYSQL_URL;
    if (mysqlUrl) await dump(mysqlUrl);
    else if (folder.hasPrivateDatabase) await withDatabase(folder, settings, signal, dump);
    else throw new Error(`${folder.path} holds no database. Set NYX_MYSQL_URL as you do for a start.`);

    const content = createArchive({ cwd: scratch, gzip: true }, [
      MANIFEST_FILE,
      SECRETS_FILE,
      ...present,
      DATABASE_FILE,
    ]);
    await (archive === STANDARD_STREAM ? pipeline(content, process.stdout) : writeArchive(archive, content));
  });
  return archive === STANDARD_STREAM ? 'stdout' : resolve(archive);
}

/** The archive gets its name only when it is whole. */
async function writeArchive(archive: string, content: AsyncIterable<Buffer>): Promise<void> {
  const unfinished = `${archive}.part`;
  await mkdir(dirname(archive), { recursive: true });
  try {
    await writeFile(unfinished, content, { mode: 0o600, flush: true });
    await rename(unfinished, archive);
  } finally {
    await rm(unfinished, { force: true });
  }
}
