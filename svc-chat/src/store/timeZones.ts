import type { Session } from '@nythronix/kit/service/store/session';

/** A change older than the stored one is dropped. */
export async function saveTimeZone(
  { manager }: Session,
  { organizationId, timeZone, changeTime }: { organizationId: string; timeZone: string; changeTime: Date },
): Promise<void> {
  await manager.query(
    `INSERT INTO chat_time_zones (organization_id, time_zone, change_time) VALUES (?, ?, ?)
     ON DUPLICATE KEY UPDATE time_zone = IF(change_time <= ?, ?, time_zone), change_time = GREATEST(change_time, ?)`,
    [organizationId, timeZone, changeTime, changeTime, timeZone, changeTime],
  );
}
