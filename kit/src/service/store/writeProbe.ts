import { isMissingTable } from './databaseErrors.ts';
import type { Session } from './session.ts';

/** It exists only during a probe, and is no part of a backup. */
export const PROBE_TABLE = 'write_probe';
/** The step by which InnoDB grows a large table's file. */
const PROBE_BYTES = 4 * 2 ** 20;

/** Throws if the database cannot grow. It makes a table, since a row would fit in space that a file already has. */
export async function probeWrite({ manager }: Session): Promise<void> {
  await manager.query(`CREATE TABLE IF NOT EXISTS ${PROBE_TABLE} (id INT PRIMARY KEY, filler LONGBLOB) ENGINE=InnoDB`);
  try {
    await manager.query(`REPLACE INTO ${PROBE_TABLE} VALUES (1, REPEAT('x', ${PROBE_BYTES}))`);
  } catch (error) {
    // Another replica's probe has dropped it.
    if (!isMissingTable(error)) throw error;
  } finally {
    await manager.query(`DROP TABLE IF EXISTS ${PROBE_TABLE}`);
  }
}
