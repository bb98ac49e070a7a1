import type { Session } from './session.ts';

/** Well below MySQL's max_allowed_packet, even in hexadecimal. A larger row gets a statement to itself. */
const MAX_BATCH_BYTES = 2 ** 20;

/** Runs `INSERT … VALUES ?` in plain SQL. Large rows may take several statements, so they need a transaction. */
export async function insertRows(
  { manager }: Pick<Session, 'manager'>,
  statement: string,
  rows: unknown[][],
): Promise<void> {
  let batch: unknown[][] = [];
  let bytes = 0;
  for (const row of rows) {
    const size = row.reduce<number>((sum, value) => sum + sizeOf(value), 0);
    if (batch.length > 0 && bytes + size > MAX_BATCH_BYTES) {
      await manager.query(statement, [batch]);
      [batch, bytes] = [[], 0];
    }
    batch.push(row);
    bytes += size;
  }
  if (batch.length > 0) await manager.query(statement, [batch]);
}

function sizeOf(value: unknown): number {
  return typeof value === 'string' || Buffer.isBuffer(value) ? value.length : 0;
}
