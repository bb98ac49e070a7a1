import { type Migration, migration, TABLE_OPTIONS } from '@nythronix/kit/service/store/migrations';
import { searchHeadsTable, searchTermsTable } from '@nythronix/kit/service/store/searchIndex';

export const searchMigrations: Migration[] = [
  migration(50, 'create_chat_search_terms', searchTermsTable('chat')),
  migration(51, 'create_chat_search_heads', searchHeadsTable('chat')),
  migration(
    52,
    'create_chat_search_groups',
    `CREATE TABLE IF NOT EXISTS chat_search_groups (
      channel_id VARCHAR(36) NOT NULL,
      group_id VARCHAR(64) NOT NULL,
      first_sequence BIGINT NOT NULL,
      last_sequence BIGINT NOT NULL,
      PRIMARY KEY (channel_id, first_sequence),
      UNIQUE by_group (channel_id, group_id)
    ) ${TABLE_OPTIONS}`,
  ),
  migration(53, 'drop_message_search_terms', 'ALTER TABLE chat_messages DROP COLUMN search_terms'),
];
