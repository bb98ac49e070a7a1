/** Exact reads that an organization can turn on by name. */
export interface RuleSet {
  name: string;
  description: string;
  commands: string[];
}

/** No query shows the text of a statement, which can hold passwords and customers' data. */
const POSTGRESQL_QUERIES = [
  'SELECT datname, state, wait_event_type, count(*) FROM pg_stat_activity GROUP BY 1, 2, 3 ORDER BY 4 DESC',
  'SELECT pid, usename, datname, state, wait_event, now() - xact_start AS age FROM pg_stat_activity WHERE xact_start IS NOT NULL ORDER BY age DESC LIMIT 50',
  'SELECT pid, pg_blocking_pids(pid) AS blocked_by, wait_event, now() - query_start AS waiting FROM pg_stat_activity WHERE cardinality(pg_blocking_pids(pid)) > 0',
  'SELECT locktype, mode, granted, count(*) FROM pg_locks GROUP BY 1, 2, 3 ORDER BY 4 DESC',
  'SELECT client_addr, state, sync_state, write_lag, flush_lag, replay_lag FROM pg_stat_replication',
  'SELECT slot_name, slot_type, active, restart_lsn FROM pg_replication_slots',
  'SELECT pg_is_in_recovery() AS is_replica, now() - pg_last_xact_replay_timestamp() AS replay_delay',
  'SELECT datname, pg_size_pretty(pg_database_size(oid)) AS size, age(datfrozenxid) AS xid_age FROM pg_database ORDER BY pg_database_size(oid) DESC',
  'SELECT datname, numbackends, xact_commit, xact_rollback, deadlocks, temp_bytes FROM pg_stat_database',
  'SHOW max_connections',
];

const MYSQL_QUERIES = [
  'SELECT id, user, host, db, command, time, state FROM information_schema.processlist ORDER BY time DESC LIMIT 50',
  'SELECT trx_id, trx_state, trx_started, trx_mysql_thread_id, trx_rows_locked FROM information_schema.innodb_trx ORDER BY trx_started',
  'SELECT wait_age, locked_table, waiting_pid, blocking_pid FROM sys.innodb_lock_waits',
  'SHOW REPLICA STATUS',
  'SHOW GLOBAL STATUS',
  'SELECT @@version, @@max_connections, @@read_only, @@innodb_buffer_pool_size',
  'SELECT table_schema, ROUND(SUM(data_length + index_length) / 1048576) AS mib FROM information_schema.tables GROUP BY 1 ORDER BY 2 DESC',
  'SELECT table_schema, table_name, ROUND((data_length + index_length) / 1048576) AS mib FROM information_schema.tables ORDER BY 3 DESC LIMIT 20',
];

export const RULE_SETS: RuleSet[] = [
  {
    name: 'postgresql',
    description: "Activity, locks, replication and sizes of the local PostgreSQL server, as the agent's user.",
    // -X skips ~/.psqlrc, which can run programs.
    commands: POSTGRESQL_QUERIES.map((query) => `psql -X -d postgres -c "${query}"`),
  },
  {
    name: 'mysql',
    description: "Activity, locks, replication and sizes of the local MySQL or MariaDB server, as the agent's user.",
    commands: MYSQL_QUERIES.map((query) => `mysql -e "${query}"`),
  },
];
