import { list } from '../list.ts';

const setOf = (words: string, prefix = ''): string[] => list(words).map((word) => prefix + word);
const byScope = (kinds: string): string =>
  list('all user sys')
    .flatMap((scope) => setOf(kinds, `${scope}_`))
    .join(' ');

/** Statistics and catalogue views. None holds users' rows, credentials, or the source of a function. */
export const VIEWS = new Set([
  ...setOf(
    `activity replication replication_slots wal_receiver subscription subscription_stats recovery_prefetch ssl gssapi
    xact_user_tables archiver io bgwriter checkpointer wal database database_conflicts slru user_functions statements statements_info
    ${byScope('tables indexes')} ${setOf('vacuum analyze create_index cluster basebackup copy', 'progress_').join(' ')}`,
    'pg_stat_',
  ),
  ...setOf(byScope('tables indexes sequences'), 'pg_statio_'),
  ...setOf(
    `locks database class namespace index indexes tables inherits constraint attribute type am tablespace extension
    available_extensions replication_slots replication_origin_status prepared_xacts publication publication_tables sequences
    matviews views partitioned_table roles user auth_members settings shmem_allocations depend`,
    'pg_',
  ),
]);
export const INFORMATION_SCHEMA = new Set(list('tables columns schemata table_constraints key_column_usage sequences'));
export const SECRET_VIEWS =
  /^(pg_(authid|shadow|stats(_ext\w*)?|statistic\w*|user_mappings?|subscription|foreign_server|hba_file_rules|file_settings|db_role_setting|largeobject)|user_mapping_options|foreign_server_options)$/;
/** A role's own settings can hold an application's key, and a column's missing value is a row's, so these views have no `*`. */
export const VIEWS_WITH_SECRET_COLUMN = new Set(['pg_roles', 'pg_user', 'pg_attribute']);
export const SECRET_COLUMNS = new Set(['rolconfig', 'useconfig', 'attmissingval']);

/** None waits, locks or reads a file's contents. Query text reaches none of them but `left`. */
export const FUNCTIONS = new Set([
  ...list(`count sum min max avg bool_or bool_and array_agg string_agg percentile_cont row_number rank dense_rank round trunc
    floor ceil abs now clock_timestamp age extract date_part date_trunc timezone to_char make_interval justify_interval left
    length lower upper concat cardinality array_length array_to_string unnest version current_database current_schema
    inet_server_addr inet_server_port host mxid_age format_type quote_ident to_regclass txid_current_snapshot
    txid_snapshot_xmin stddev variance percentile_disc mode lag lead ceiling power sqrt mod to_timestamp justify_hours
    statement_timestamp transaction_timestamp inet_client_addr split_part`),
  ...setOf(
    `size_pretty size_bytes database_size relation_size total_relation_size table_size indexes_size tablespace_size
    tablespace_location relation_filepath blocking_pids backend_pid is_in_recovery is_wal_replay_paused current_wal_lsn
    current_wal_insert_lsn current_wal_flush_lsn last_wal_receive_lsn last_wal_replay_lsn last_xact_replay_timestamp
    wal_lsn_diff walfile_name postmaster_start_time conf_load_time get_userbyid get_indexdef get_constraintdef
    encoding_to_char current_logfile current_snapshot ls_waldir ls_tmpdir ls_logdir ls_archive_statusdir control_checkpoint
    control_recovery control_system get_wal_replay_pause_state snapshot_xmin walfile_name_offset relation_filenode`,
    'pg_',
  ),
]);
export const ACTING_FUNCTIONS =
  /^(pg_(terminate|cancel|reload|rotate|promote|switch|create|drop|advisory|try_advisory|notify|backup|logical|replication_slot_advance|wal_replay|stat\w*_reset)|set_config$|nextval$|setval$|lo_|dblink)/;
export const FILE_FUNCTIONS = /^(pg_read_(binary_)?file|lo_import)$/;

export const TYPES = new Set(
  list(`text name varchar bpchar bool int2 int4 int8 numeric float4 float8 interval date time timestamp timestamptz oid xid
    regclass regnamespace regrole regtype pg_lsn inet uuid json jsonb`),
);
/** `row.name` calls a function of that name if no column has it. These take any row, and give it as text. */
export const ROW_FUNCTIONS = /json|^(concat|quote_\w+|record_\w+|any\w+|array_agg|min|max|hstore|hash_record\w*)$/;

/** What a read sets for its own session. */
export const SESSION_SETTINGS = {
  default_transaction_read_only: 'on',
  statement_timeout: '15s',
  standard_conforming_strings: 'on',
};

/** psql's describing commands. With `+`, `\df` would show source. */
export const DESCRIBING_COMMAND =
  /^\\((l|list|d[tivmsE]*|d[nubxgP]|dRp)S?\+?S?|df|dp|z|conninfo|x|timing)( +[\w.*]+)? *;?$/;
