import { type Migration, migration, TABLE_OPTIONS } from '@nythronix/kit/service/store/migrations';

export const migrations: Migration[] = [
  migration(
    2,
    'CreateEvents',
    `CREATE TABLE IF NOT EXISTS audit_events (
      organization_id VARCHAR(36) NOT NULL,
      sequence BIGINT NOT NULL,
      id VARCHAR(36) NOT NULL,
      time DATETIME(3) NOT NULL,
      action VARCHAR(100) NOT NULL,
      actor_kind VARCHAR(40) NOT NULL,
      actor_id VARCHAR(64) NOT NULL,
      actor_name TEXT NOT NULL,
      actor_operator_id VARCHAR(36) NOT NULL,
      subject_id VARCHAR(256) NOT NULL,
      channel_id VARCHAR(36) NOT NULL,
      machine_id VARCHAR(36) NOT NULL,
      details MEDIUMTEXT NOT NULL,
      details_hash CHAR(64) NOT NULL,
      previous_hash VARCHAR(64) NOT NULL,
      hash CHAR(64) NOT NULL,
      PRIMARY KEY (organization_id, sequence),
      UNIQUE (id),
      INDEX by_action (organization_id, action, sequence),
      INDEX by_actor (organization_id, actor_id, sequence),
      INDEX by_subject (organization_id, subject_id, sequence),
      INDEX by_channel (organization_id, channel_id, sequence),
      INDEX by_machine (organization_id, machine_id, sequence),
      INDEX by_time (organization_id, time)
    ) ${TABLE_OPTIONS}`,
  ),
  migration(
    3,
    'CreateHeads',
    `CREATE TABLE IF NOT EXISTS audit_heads (
      organization_id VARCHAR(36) PRIMARY KEY,
      sequence BIGINT NOT NULL,
      hash VARCHAR(64) NOT NULL
    ) ${TABLE_OPTIONS}`,
  ),
  migration(
    4,
    'IndexMakers',
    'ALTER TABLE audit_events ADD INDEX by_maker (organization_id, actor_operator_id, sequence)',
  ),
];
