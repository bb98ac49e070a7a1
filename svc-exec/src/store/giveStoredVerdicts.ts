import { withVerdict } from '@nythronix/kit/common/verdict';
import { Execution } from '@nythronix/proto/exec';
import type { QueryRunner } from 'typeorm';

const ROWS_AT_ONCE = 100;

/** Gives ended executions their verdict. Open ones get theirs when they end. It can be cut short and run again. */
export async function giveStoredVerdicts(runner: QueryRunner): Promise<void> {
  for (let afterId = ''; ;) {
    const rows = (await runner.query(
      `SELECT id, record, cancel_requested AS cancelRequested FROM exec_executions WHERE id > ? ORDER BY id LIMIT ?`,
      [afterId, ROWS_AT_ONCE],
    )) as { id: string; record: Buffer; cancelRequested: number }[];
    if (rows.length === 0) return;
    const records = rows.map((row) => withVerdict(Execution.decode(row.record), Boolean(row.cancelRequested)));
    const cases = `CASE id ${'WHEN ? THEN ? '.repeat(rows.length)}END`;
    // Every write now checks the revision column, which is zero in rows that are older than it.
    await runner.query(`UPDATE exec_executions SET record = ${cases}, revision = ${cases} WHERE id IN (?)`, [
      ...records.flatMap((record) => [record.id, Buffer.from(Execution.encode(record).finish())]),
      ...records.flatMap(({ id, revision }) => [id, revision]),
      rows.map(({ id }) => id),
    ]);
    afterId = rows.at(-1)!.id;
  }
}
