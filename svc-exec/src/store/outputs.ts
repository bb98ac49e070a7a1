import type { Session } from '@nythronix/kit/service/store/session';
import type { Output } from './executions.ts';

/** How much of each stream an agent may send. */
export const MAX_STREAM_BYTES = 2 ** 20;
const ROWS_AT_ONCE = 200;

/** By execution id. Output that has passed its retention time is missing. */
export async function readOutputs(
  { manager }: Session,
  ids: string[],
  maxStreamBytes = 2 * MAX_STREAM_BYTES,
): Promise<Map<string, Output>> {
  if (ids.length === 0) return new Map();
  const rows = await manager.query<(Output & { id: string })[]>(
    `SELECT id, LEFT(stdout, ?) AS stdout, LEFT(stderr, ?) AS stderr FROM exec_executions
     WHERE id IN (?) AND output_time IS NOT NULL`,
    [maxStreamBytes, maxStreamBytes, ids],
  );
  return new Map(rows.map(({ id, ...output }) => [id, output]));
}

/** Drops some, and says whether more may be left. */
export async function dropOutputs({ manager }: Session, before: Date): Promise<boolean> {
  const { affectedRows } = await manager.query<{ affectedRows: number }>(
    `UPDATE exec_executions SET stdout = NULL, stderr = NULL, output_time = NULL WHERE output_time < ?
     LIMIT ${ROWS_AT_ONCE}`,
    [before],
  );
  return affectedRows === ROWS_AT_ONCE;
}
