import type { Session } from '@nythronix/kit/service/store/session';

/** A later time that another gateway has stored stays. */
export async function saveLastUse({ manager }: Session, credentialId: string, time: Date): Promise<void> {
  await manager.query('UPDATE identity_credentials SET used_at = ? WHERE id = ? AND (used_at IS NULL OR used_at < ?)', [
    time,
    credentialId,
    time,
  ]);
}

/** By a key's id, and by the id of a person, whose sessions count together. */
export async function readLastUses({ manager }: Session, organizationId: string): Promise<Map<string, Date>> {
  const rows = await manager.query<{ holder: string; time: Date }[]>(
    `SELECT IF(kind = 'apiKey', id, subject_id) AS holder, MAX(used_at) AS time FROM identity_credentials
     WHERE organization_id = ? AND kind IN ('apiKey', 'session') AND used_at IS NOT NULL GROUP BY holder`,
    [organizationId],
  );
  return new Map(rows.map(({ holder, time }) => [holder, time]));
}
