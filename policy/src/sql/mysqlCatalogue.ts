import { list } from '../list.ts';

const inSchema = (schema: string, words: string): string[] => list(words).map((name) => `${schema}.${name}`);

/** Statistics and catalogue views. None holds users' rows, credentials, settings, or the source of a routine. */
export const VIEWS = new Set([
  ...inSchema(
    'information_schema',
    `processlist tables columns statistics schemata partitions engines plugins table_constraints key_column_usage innodb_trx
    innodb_locks innodb_lock_waits innodb_metrics innodb_buffer_pool_stats innodb_tablespaces innodb_sys_tablespaces
    global_status metadata_lock_info user_statistics table_statistics index_statistics`,
  ),
  ...inSchema(
    'performance_schema',
    `processlist threads global_status data_locks data_lock_waits metadata_locks accounts hosts users host_cache
    events_statements_current events_statements_summary_by_digest events_waits_summary_global_by_event_name
    table_io_waits_summary_by_table table_io_waits_summary_by_index_usage file_summary_by_instance
    memory_summary_global_by_event_name replication_connection_status replication_applier_status
    replication_applier_status_by_worker replication_group_members replication_group_member_stats`,
  ),

  ...inSchema(
    'sys',
    `innodb_lock_waits schema_table_lock_waits statement_analysis statements_with_full_table_scans statements_with_temp_tables
    schema_tables_with_full_table_scans schema_index_statistics schema_object_overview waits_global_by_latency
    schema_unused_indexes schema_redundant_indexes schema_table_statistics schema_auto_increment_columns host_summary
    user_summary memory_global_total memory_global_by_current_bytes io_global_by_file_by_bytes`,
  ),
]);
export const SECRET_VIEWS =
  /^mysql\.(user|global_priv|servers|slave_master_info|password_history|column_stats|general_log)$|\.(column_statistics|\w+_variables|user_variables_by_thread)$/;
/** `lock_data` holds the keys of locked rows, so these views have no `*`. */
export const VIEWS_WITH_SECRET_COLUMN = /\.(data_locks|innodb_locks)$/;
export const SECRET_COLUMN = 'lock_data';
/**
 * These cut the middle out of a statement, and with it the words that redaction knows a password by. The other listed
 * views of `sys` shorten only digests, which hold no values.
 */
export const VIEWS_WITH_SHORTENED_TEXT = /^sys\.(innodb_lock_waits|schema_table_lock_waits)$/;
export const SHORTENED_COLUMN = /^(waiting|blocking)_query$/i;

/** None waits, locks, or reads a file. */
export const FUNCTIONS = new Set(
  list(`count sum min max avg group_concat round truncate floor ceil ceiling abs greatest least now current_timestamp
    utc_timestamp unix_timestamp from_unixtime timestampdiff timediff time_to_sec sec_to_time date_sub date_add if ifnull nullif
    coalesce concat format left length lower upper substring_index version database user current_user connection_id exists
    format_bytes format_pico_time sys.format_bytes sys.format_time`).concat('not exists'),
);
export const ACTING_FUNCTIONS = /^(get_lock|release_\w+|sys_exec|sys_eval|setval|nextval)$/;

const NAME = '(?:[\\w$]+|`[\\w$ -]+`)';
const TABLE = `${NAME}(?:\\.${NAME})?`;
const FROM_DATABASE = `(?: (?:from|in) ${NAME})?`;

/** Forms of SHOW, with single spaces and without their LIKE or WHERE. */
export const SHOW_FORMS = new RegExp(
  `^(?:show (?:${[
    '(?:full )?processlist',
    '(?:global |session )?(?:status|variables)',
    '(?:all )?(?:slaves?|replicas?|master|binlog|binary log) status',
    '(?:binary|master) logs|slave hosts|replicas',
    'engine (?:innodb (?:status|mutex)|performance_schema status)',
    'databases|schemas|engines|plugins|warnings|errors',
    `(?:(?:full |open )?tables|table status)${FROM_DATABASE}`,
    `(?:(?:full )?columns|index|indexes|keys) (?:from|in) ${TABLE}${FROM_DATABASE}`,
  ].join('|')})|desc(?:ribe)? ${TABLE})$`,
  'i',
);
export const SECRET_SHOW = /^show (grants|create (user|server)|(binlog|relaylog) events)\b/i;

/** Each server skips the other's comment. */
export const SESSION_SETTINGS =
  'SET SESSION /*M! tx_read_only=1, max_statement_time=15 */ /*!50720 transaction_read_only=1, max_execution_time=15000 */';
