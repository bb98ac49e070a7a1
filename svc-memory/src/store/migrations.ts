import { type Migration, migration, TABLE_OPTIONS } from '@nythronix/kit/service/store/migrations';
import { searchHeadsTable, searchTermsTable } from '@nythronix/kit/service/store/searchIndex';

export const migrations: Migration[] = [
  migration(
    2,
    'CreateSummaries',
    `CREATE TABLE IF NOT EXISTS memory_summaries (
      id VARCHAR(36) PRIMARY KEY,
      organization_id VARCHAR(36) NOT NULL,
      worker_id VARCHAR(36) NOT NULL,
      kind VARCHAR(40) NOT NULL,
      channel_id VARCHAR(36) NOT NULL,
      text MEDIUMTEXT NOT NULL,
      version INT NOT NULL,
      update_time DATETIME(3) NOT NULL,
      folded_position BIGINT NOT NULL,
      offered_position BIGINT NOT NULL,
      last_position BIGINT NOT NULL,
      check_time DATETIME(3) NULL,
      offer_time DATETIME(3) NULL,
      offer_count INT NOT NULL,
      UNIQUE by_subject (organization_id, worker_id, kind, channel_id),
      INDEX by_check (check_time),
      INDEX by_offer (offer_time)
    ) ${TABLE_OPTIONS}`,
  ),
  migration(
    3,
    'CreateNotes',
    `CREATE TABLE IF NOT EXISTS memory_notes (
      notebook_id VARCHAR(36) NOT NULL,
      position BIGINT NOT NULL,
      id VARCHAR(36) NOT NULL,
      organization_id VARCHAR(36) NOT NULL,
      worker_id VARCHAR(36) NOT NULL,
      channel_id VARCHAR(36) NOT NULL,
      text TEXT NOT NULL,
      author MEDIUMTEXT NOT NULL,
      time DATETIME(3) NOT NULL,
      supersedes_id VARCHAR(36) NOT NULL,
      superseded_by_id VARCHAR(36) NOT NULL,
      request_key CHAR(64) NOT NULL,
      search_terms MEDIUMTEXT NOT NULL,
      PRIMARY KEY (notebook_id, position),
      UNIQUE (id),
      UNIQUE (request_key),
      INDEX by_worker (organization_id, worker_id, id),
      FULLTEXT (search_terms)
    ) ${TABLE_OPTIONS}`,
  ),
  migration(4, 'CreateSearchTerms', searchTermsTable('memory')),
  migration(5, 'CreateSearchHeads', searchHeadsTable('memory')),
  migration(
    6,
    'ReplaceSearchTermsByCitations',
    'ALTER TABLE memory_notes DROP COLUMN search_terms, ADD COLUMN citations MEDIUMBLOB NULL',
  ),
];
