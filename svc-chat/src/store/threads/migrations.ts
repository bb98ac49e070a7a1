import { type Migration, migration, TABLE_OPTIONS } from '@nythronix/kit/service/store/migrations';

const THREAD_ID = "ADD COLUMN thread_id VARCHAR(36) NOT NULL DEFAULT ''";

export const threadMigrations: Migration[] = [
  migration(
    42,
    'create_chat_threads',
    `CREATE TABLE IF NOT EXISTS chat_threads (
      id VARCHAR(36) PRIMARY KEY,
      organization_id VARCHAR(36) NOT NULL,
      channel_id VARCHAR(36) NOT NULL,
      starter_id VARCHAR(64) NOT NULL,
      started_by TEXT NOT NULL,
      worker_id VARCHAR(36) NOT NULL,
      first_sequence BIGINT NOT NULL,
      last_sequence BIGINT NOT NULL,
      source_sequence BIGINT NOT NULL,
      title_sequence BIGINT NOT NULL,
      conclusion_sequence BIGINT NOT NULL,
      outcome VARCHAR(40) NOT NULL,
      machine_names TEXT NOT NULL,
      is_critical BOOLEAN NOT NULL,
      is_held BOOLEAN NOT NULL,
      is_attended BOOLEAN NOT NULL,
      owner TEXT NULL,
      resolved_by TEXT NULL,
      resolve_time DATETIME(3) NULL,
      create_time DATETIME(3) NOT NULL,
      change_time DATETIME(3) NOT NULL,
      INDEX by_organization (organization_id),
      INDEX by_resolution (organization_id, resolve_time),
      INDEX by_channel (channel_id),
      INDEX by_starter (starter_id, is_held)
    ) ${TABLE_OPTIONS}`,
  ),
  // A column in chat_messages would rebuild that table and its full-text index, with every channel waiting.
  migration(
    43,
    'create_chat_thread_entries',
    `CREATE TABLE IF NOT EXISTS chat_thread_entries (
      channel_id VARCHAR(36) NOT NULL,
      sequence BIGINT NOT NULL,
      thread_id VARCHAR(36) NOT NULL,
      is_first BOOLEAN NOT NULL,
      is_notable BOOLEAN NOT NULL,
      author_id VARCHAR(64) NOT NULL,
      PRIMARY KEY (channel_id, sequence),
      INDEX by_thread (thread_id, sequence, is_notable, author_id)
    ) ${TABLE_OPTIONS}`,
  ),
  migration(
    44,
    'create_chat_thread_read_marks',
    `CREATE TABLE IF NOT EXISTS chat_thread_read_marks (
      operator_id VARCHAR(64) NOT NULL,
      thread_id VARCHAR(36) NOT NULL,
      sequence BIGINT NOT NULL,
      PRIMARY KEY (operator_id, thread_id)
    ) ${TABLE_OPTIONS}`,
  ),
  migration(
    45,
    'create_chat_overview_visits',
    `CREATE TABLE IF NOT EXISTS chat_overview_visits (
      operator_id VARCHAR(64) PRIMARY KEY,
      time DATETIME(3) NOT NULL
    ) ${TABLE_OPTIONS}`,
  ),
  migration(46, 'add_task_thread', `ALTER TABLE chat_tasks ${THREAD_ID}, ADD INDEX by_thread (thread_id, state)`),
  migration(47, 'add_record_thread', `ALTER TABLE chat_records ${THREAD_ID}`),
  migration(48, 'add_alert_thread', `ALTER TABLE chat_alerts ${THREAD_ID}, ADD INDEX by_thread (thread_id, state)`),
  migration(49, 'add_previous_visit', 'ALTER TABLE chat_overview_visits ADD COLUMN previous_time DATETIME(3) NULL'),
];
