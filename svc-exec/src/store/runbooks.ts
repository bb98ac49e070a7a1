import type { Session } from '@nythronix/kit/service/store/session';
import { Runbook } from '@nythronix/proto/exec';

interface Row {
  id: string;
  name: string;
  record: Buffer;
}

const VERSIONS = `SELECT book.id, book.name, saved.record FROM exec_runbooks book
  JOIN exec_runbook_versions saved ON saved.runbook_id = book.id WHERE book.organization_id = ?`;

const runbookOf = ({ id, name, record }: Row): Runbook => ({ ...Runbook.decode(record), id, name });

/** By name or id. Version zero is the latest. */
export async function findRunbook(
  { manager }: Session,
  organizationId: string,
  reference: string,
  version = 0,
): Promise<Runbook | undefined> {
  const key = reference.trim().toLowerCase();
  const [row] = await manager.query<Row[]>(
    `${VERSIONS} AND (book.name_key = ? OR book.id = ?) AND saved.version = IF(? = 0, book.version, ?)`,
    [organizationId, key, key, version, version],
  );
  return row && runbookOf(row);
}

export async function listRunbooks(
  { manager }: Session,
  organizationId: string,
  afterName: string,
  limit: number,
): Promise<Runbook[]> {
  const rows = await manager.query<Row[]>(
    `${VERSIONS} AND saved.version = book.version AND book.name_key > ? ORDER BY book.name_key LIMIT ?`,
    [organizationId, afterName.toLowerCase(), limit],
  );
  return rows.map(runbookOf);
}

export async function countRunbooks({ manager }: Session, organizationId: string): Promise<number> {
  const [row] = await manager.query<{ count: string }[]>(
    'SELECT COUNT(*) AS count FROM exec_runbooks WHERE organization_id = ?',
    [organizationId],
  );
  return Number(row?.count);
}

/** False if the name was taken, or the version before this one is no longer the latest. */
export async function writeRunbook({ manager }: Session, organizationId: string, runbook: Runbook): Promise<boolean> {
  const { id, name, version } = runbook;
  const { affectedRows } = await (version === 1
    ? manager.query<{ affectedRows: number }>(
        'INSERT IGNORE INTO exec_runbooks (id, organization_id, name, name_key, version) VALUES (?, ?, ?, ?, 1)',
        [id, organizationId, name, name.toLowerCase()],
      )
    : manager.query<{ affectedRows: number }>('UPDATE exec_runbooks SET version = ? WHERE id = ? AND version = ?', [
        version,
        id,
        version - 1,
      ]));
  if (affectedRows === 0) return false;
  await manager.query(
    'INSERT INTO exec_runbook_versions (runbook_id, version, organization_id, record) VALUES (?, ?, ?, ?)',
    [id, version, organizationId, Buffer.from(Runbook.encode({ ...runbook, name: '' }).finish())],
  );
  return true;
}

export async function deleteRunbook({ manager }: Session, id: string): Promise<void> {
  await manager.query('DELETE FROM exec_runbooks WHERE id = ?', [id]);
  await manager.query('DELETE FROM exec_runbook_versions WHERE runbook_id = ?', [id]);
}

/** False if this card was noted before. */
export async function noteRun({ manager }: Session, approvalId: string): Promise<boolean> {
  const { affectedRows } = await manager.query<{ affectedRows: number }>(
    'INSERT IGNORE INTO exec_runbook_runs (approval_id) VALUES (?)',
    [approvalId],
  );
  return affectedRows === 1;
}
