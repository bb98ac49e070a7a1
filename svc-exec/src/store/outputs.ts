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

/** Keeps its place in the retention order. */
export async function replaceOutput({ manager }: Session, id: string, { stdout, stderr }: Output): Promise<void> {
  await manager.query('UPDATE exec_executions SET stdout = ?, stderr = ? WHERE id = ?', [stdout, stderr, id]);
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

/** The ids of an organization's executions or fleet runs that hold any of the texts. */
export async function findHolding(
  { manager }: Session,
  table: 'exec_executions' | 'exec_fleet_runs',
  organizationId: string,
  texts: string[],
): Promise<string[]> {
  const searched = table === 'exec_executions' ? ['record', 'stdout', 'stderr'] : ['record', 'plan'];
  const tests = searched.flatMap((column) => texts.map(() => `LOCATE(?, ${column}) > 0`));
  const rows = await manager.query<{ id: string }[]>(
    `SELECT id FROM ${table} WHERE organization_id = ? AND (${tests.join(' OR ')})`,
    [organizationId, ...searched.flatMap(() => texts.map((text) => Buffer.from(text)))],
  );
  return rows.map(({ id }) => id);
}
