import type { Session } from '@nythronix/kit/service/store/session';

export async function advanceThreadMark(
  { manager }: Session,
  { operatorId, threadId, sequence }: { operatorId: string; threadId: string; sequence: number },
): Promise<void> {
  await manager.query(
    `INSERT INTO chat_thread_read_marks (operator_id, thread_id, sequence) VALUES (?, ?, ?)
     ON DUPLICATE KEY UPDATE sequence = GREATEST(sequence, ?)`,
    [operatorId, threadId, sequence, sequence],
  );
}

/** By thread id. A thread with nothing new is left out. */
export async function countThreadUnread(
  { manager }: Session,
  operatorId: string,
  threadIds: string[],
): Promise<Map<string, number>> {
  const rows = await manager.query<{ id: string; unread: string }[]>(
    `SELECT entry.thread_id AS id, LEAST(COUNT(*), 100) AS unread FROM chat_thread_entries entry
     LEFT JOIN chat_thread_read_marks mark ON mark.operator_id = ? AND mark.thread_id = entry.thread_id
     WHERE entry.thread_id IN (?) AND is_notable AND author_id <> ? AND entry.sequence > COALESCE(mark.sequence, 0)
     GROUP BY entry.thread_id`,
    [operatorId, threadIds, operatorId],
  );
  return new Map(rows.map(({ id, unread }) => [id, Number(unread)]));
}

export interface Visit {
  /** When the operator last saw the overview. */
  time: Date;
  /** When the visit before that one ended. */
  previousTime: Date | null;
}

export async function findVisit({ manager }: Session, operatorId: string): Promise<Visit | undefined> {
  const [row] = await manager.query<Visit[]>(
    'SELECT time, previous_time AS previousTime FROM chat_overview_visits WHERE operator_id = ?',
    [operatorId],
  );
  return row;
}

export async function saveVisit({ manager }: Session, operatorId: string, visit: Visit): Promise<void> {
  await manager.query(
    `INSERT INTO chat_overview_visits (operator_id, time, previous_time) VALUES (?, ?, ?)
     ON DUPLICATE KEY UPDATE time = GREATEST(time, VALUES(time)), previous_time = VALUES(previous_time)`,
    [operatorId, visit.time, visit.previousTime],
  );
}
