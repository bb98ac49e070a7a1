// Leases run on the database's clock, so the replicas' own clocks may differ.
import type { Session } from '@nythronix/kit/service/store/session';

export async function insertReplica({ manager }: Session, id: string): Promise<void> {
  await manager.query('INSERT INTO exec_replicas (id, seen_time) VALUES (?, NOW(3))', [id]);
}

/** False once another replica has removed it. */
export async function renewReplica({ manager }: Session, id: string): Promise<boolean> {
  const { affectedRows } = await manager.query<{ affectedRows: number }>(
    'UPDATE exec_replicas SET seen_time = NOW(3) WHERE id = ?',
    [id],
  );
  return affectedRows > 0;
}

export async function findSilentReplicas({ manager }: Session, silentMs: number): Promise<string[]> {
  const rows = await manager.query<{ id: string }[]>(
    'SELECT id FROM exec_replicas WHERE seen_time < NOW(3) - INTERVAL ? MICROSECOND',
    [silentMs * 1000],
  );
  return rows.map(({ id }) => id);
}

/** Its machines go offline with it. */
export async function removeReplica({ manager }: Session, id: string): Promise<void> {
  await manager.query(
    `UPDATE exec_machines
     SET replica_id = '', last_seen_time = COALESCE((SELECT seen_time FROM exec_replicas WHERE id = ?), NOW(3))
     WHERE replica_id = ?`,
    [id, id],
  );
  await manager.query('DELETE FROM exec_replicas WHERE id = ?', [id]);
}
