import { type Migration, migration, TABLE_OPTIONS } from '@nythronix/kit/service/store/migrations';
import { nonces } from './touchRules.ts';

export const migrations: Migration[] = [
  migration(
    2,
    'CreateApprovals',
    `CREATE TABLE IF NOT EXISTS approval_approvals (
      id VARCHAR(36) PRIMARY KEY,
      organization_id VARCHAR(36) NOT NULL,
      request_key CHAR(64) NOT NULL UNIQUE,
      request_hash CHAR(64) NOT NULL,
      plan MEDIUMBLOB NOT NULL,
      plan_hash CHAR(64) NOT NULL,
      channel_id VARCHAR(36) NOT NULL,
      task_id VARCHAR(36) NOT NULL,
      state VARCHAR(40) NOT NULL,
      revision INT NOT NULL,
      two_person BOOLEAN NOT NULL,
      approve_time DATETIME(3),
      live_until DATETIME(3) NOT NULL,
      superseded_by_id VARCHAR(36) NOT NULL,
      withdrawal_reason TEXT NOT NULL,
      INDEX (organization_id, id),
      INDEX (organization_id, state, id),
      INDEX (organization_id, channel_id, id),
      INDEX (organization_id, live_until),
      INDEX (state, live_until)
    ) ${TABLE_OPTIONS}`,
  ),
  migration(
    3,
    'CreateDecisions',
    `CREATE TABLE IF NOT EXISTS approval_decisions (
      approval_id VARCHAR(36) NOT NULL,
      position INT NOT NULL,
      operator_id VARCHAR(36) NOT NULL,
      operator_name TEXT NOT NULL,
      approved BOOLEAN NOT NULL,
      comment TEXT NOT NULL,
      time DATETIME(3) NOT NULL,
      PRIMARY KEY (approval_id, position)
    ) ${TABLE_OPTIONS}`,
  ),
  migration(
    4,
    'CreateGrants',
    `CREATE TABLE IF NOT EXISTS approval_grants (
      approval_id VARCHAR(36) NOT NULL,
      machine_id VARCHAR(36) NOT NULL,
      expire_time DATETIME(3) NOT NULL,
      execution_id VARCHAR(64),
      PRIMARY KEY (approval_id, machine_id)
    ) ${TABLE_OPTIONS}`,
  ),
  migration(
    5,
    'CreatePolicies',
    `CREATE TABLE IF NOT EXISTS approval_policies (
      organization_id VARCHAR(36) PRIMARY KEY,
      revision INT NOT NULL,
      tuning MEDIUMBLOB NOT NULL
    ) ${TABLE_OPTIONS}`,
  ),
  migration(
    6,
    'CreateEndedTasks',
    `CREATE TABLE IF NOT EXISTS approval_ended_tasks (
      organization_id VARCHAR(36) NOT NULL,
      task_id VARCHAR(36) NOT NULL,
      PRIMARY KEY (organization_id, task_id)
    ) ${TABLE_OPTIONS}`,
  ),
  migration(
    7,
    'CreateTouchRules',
    `CREATE TABLE IF NOT EXISTS approval_touch_rules (
      organization_id VARCHAR(36) PRIMARY KEY,
      rule MEDIUMBLOB NOT NULL,
      sign_counts MEDIUMTEXT NOT NULL
    ) ${TABLE_OPTIONS}`,
  ),
  migration(8, 'CreateNonces', nonces.createTable()),
  migration(9, 'AddDecisionTouch', 'ALTER TABLE approval_decisions ADD COLUMN touch MEDIUMBLOB'),
  migration(
    10,
    'AddDecisionOrigin',
    "ALTER TABLE approval_decisions ADD COLUMN origin VARCHAR(10) NOT NULL DEFAULT ''",
  ),
  migration(11, 'AddRestatedCard', 'ALTER TABLE approval_approvals ADD COLUMN restated MEDIUMBLOB'),
  migration(
    12,
    'CreateEditedMachines',
    `CREATE TABLE IF NOT EXISTS approval_edited_machines (
      id VARCHAR(36) PRIMARY KEY,
      organization_id VARCHAR(36) NOT NULL,
      name VARCHAR(255),
      rename_ms BIGINT NOT NULL DEFAULT 0,
      labels MEDIUMTEXT
    ) ${TABLE_OPTIONS}`,
  ),
  migration(
    13,
    'AddCardSlot',
    'ALTER TABLE approval_approvals ADD COLUMN slot VARCHAR(100), ADD UNIQUE KEY by_slot (slot)',
  ),
];
