import { accessSync, constants, statfsSync } from 'node:fs';
import { messageOf, NyxError, Status } from '../../common/errors.ts';
import { phrase } from '../../common/phrase.ts';
import { driverField, isDatabaseAway, isLockConflict } from './databaseErrors.ts';

type DiskCode = 'service.disk_full' | 'service.read_only';

const FULL_ERRORS = [1021, 1114, 3675];
/** Failures to make, open or write a file or a table, and refusals by a server's mode. Their text gives the cause. */
const STORAGE_ERRORS = [1, 3, 1004, 1005, 1016, 1026, 1030, 1036, 1180, 1290, 1296, 1836, 1874, 3989];
const FULL_TEXT =
  /No space left on device|Disk quota exceeded|disk is full|(errno|errcode|error):? (28|122|135|204)\b/i;
/** Less than a server needs to start again. At each attempt MySQL 8.4 frees about 100 MiB, and then needs it back. */
const MIN_FREE_BYTES = 128 * 2 ** 20;

/**
 * The error for callers if the database failed because it cannot write, or else undefined.
 * A server may crash instead of saying so. Then `diskFolder`, a folder on the same disk, tells the cause.
 */
export function diskErrorOf(error: unknown, diskFolder?: string): NyxError | undefined {
  const isDown = isDatabaseAway(error) && !isLockConflict(error);
  const code = reportedFault(error) ?? (isDown && diskFolder ? faultOfDisk(diskFolder) : undefined);
  return code && new NyxError(Status.UNAVAILABLE, code, phrase(code), { cause: error });
}

function reportedFault(error: unknown): DiskCode | undefined {
  const errno = Number(driverField(error, 'errno'));
  // Other errors can quote what a user wrote.
  const text = STORAGE_ERRORS.includes(errno) ? messageOf(error) : '';
  if (FULL_ERRORS.includes(errno) || FULL_TEXT.test(text)) return 'service.disk_full';
  return /read.only/i.test(text) ? 'service.read_only' : undefined;
}

function faultOfDisk(folder: string): DiskCode | undefined {
  try {
    const { bavail, bsize } = statfsSync(folder);
    if (bavail * bsize < MIN_FREE_BYTES) return 'service.disk_full';
    accessSync(folder, constants.W_OK);
    return undefined;
  } catch (error) {
    // Any other refusal is about our own rights, and the caller reports the database's error.
    return (error as NodeJS.ErrnoException).code === 'EROFS' ? 'service.read_only' : undefined;
  }
}
