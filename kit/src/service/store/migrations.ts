import type { DataSource, MigrationInterface, QueryRunner } from 'typeorm';

export type Migration = new () => MigrationInterface;

/** Bytes compare exactly; a column that should ignore case names its own collation. */
export const TABLE_OPTIONS = 'ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin';
const LOCK_WAIT_SECS = 600;

/**
 * One DDL statement, because DDL commits by itself and a longer step could stay half applied.
 * A step that rewrites data is a function instead, and must be safe to run again.
 * Steps run in the order of their numbers. A released one is never edited.
 */
export function migration(
  step: number,
  name: string,
  change: string | ((runner: QueryRunner) => Promise<void>),
): Migration {
  return class implements MigrationInterface {
    // TypeORM orders by the name's last 13 digits.
    readonly name = name + String(step).padStart(13, '0');

    async up(runner: QueryRunner): Promise<void> {
      await (typeof change === 'string' ? runner.query(change) : change(runner));
    }

    down(): Promise<void> {
      return Promise.reject(new Error('Migrations only go forwards. Restore a backup to go back.'));
    }
  };
}

/** Runs what is due under a lock, so replicas can start together. Refuses a schema from a later release. */
export async function migrate(source: DataSource, table: string): Promise<void> {
  const lock = 'MD5(CONCAT(DATABASE(), ?))';
  const holder = source.createQueryRunner();
  try {
    const [row] = (await holder.query(`SELECT GET_LOCK(${lock}, ?) AS held`, [table, LOCK_WAIT_SECS])) as {
      held: unknown;
    }[];
    if (Number(row?.held) !== 1) throw new Error(`Another process has held the lock on ${table} for too long.`);

    const applied = (await holder.hasTable(table))
      ? await source.query<{ name: string }[]>(`SELECT name FROM ${table}`)
      : [];
    const unknown = applied.find(({ name }) => !source.migrations.some((known) => known.name === name));
    if (unknown) {
      throw new Error(
        `The database comes from a later release (${table} holds ${unknown.name}). Upgrade, or restore a backup.`,
      );
    }
    if (applied.length < source.migrations.length) await source.runMigrations({ transaction: 'none' });
  } finally {
    await holder.query(`DO RELEASE_LOCK(${lock})`, [table]);
    await holder.release();
  }
}
