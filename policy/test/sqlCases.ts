// Model-labelled. `npm run test:databases` runs the same commands against real servers.
const lines = (text) => text.trim().split(/\n\s*/);
const shellQuoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const psql = (...text) => lines(String.raw(...text)).map((sql) => `psql -c ${shellQuoted(sql)}`);
const mysql = (...text) => lines(String.raw(...text)).map((sql) => `mysql -e ${shellQuoted(sql)}`);
const redis = (text) => text.split(/,\s+/).map((command) => `redis-cli ${command}`);

export const READS = {
  psql: [
    ...psql`SELECT * FROM pg_stat_activity
      SELECT pid, now() - xact_start AS age, left(query, 100) q FROM pg_stat_activity WHERE state <> 'idle' AND query NOT ILIKE '%pg_stat_activity%' ORDER BY 2 DESC NULLS LAST LIMIT 20;
      select state, count(*) filter (where wait_event is not null), max(extract(epoch from now() - query_start))::int from pg_stat_activity group by state
      SELECT left(query, 60), count(*) FROM pg_stat_activity GROUP BY left(query, 60) ORDER BY count(*) DESC
      SELECT a.pid, a.query AS blocked_query, b.query FROM pg_stat_activity a JOIN pg_stat_activity b ON b.pid = ANY(pg_blocking_pids(a.pid))
      SELECT a.pid, b.pid FROM pg_stat_activity a CROSS JOIN LATERAL unnest(pg_blocking_pids(a.pid)) AS b(pid)
      WITH old AS (SELECT pid, query FROM pg_stat_activity WHERE xact_start < now() - interval '5 min') SELECT * FROM old
      SELECT l.relation::regclass, l.mode FROM pg_catalog.pg_locks l JOIN pg_stat_activity USING (pid) WHERE NOT l.granted
      SELECT slot_name, pg_size_pretty(pg_wal_lsn_diff(pg_current_wal_lsn(), restart_lsn)) FROM pg_replication_slots
      SELECT relname, n_dead_tup, round(100.0 * n_dead_tup / nullif(n_live_tup, 0), 1), CASE WHEN last_autovacuum IS NULL THEN 'never' END FROM pg_stat_user_tables
      SELECT count(*), (SELECT setting::int FROM pg_settings WHERE name = 'max_connections') FROM pg_stat_activity
      SELECT name, setting FROM pg_settings WHERE name IN ('work_mem', 'archive_mode') OR name LIKE 'autovacuum%'
      SELECT name FROM pg_settings WHERE pending_restart
      SELECT rolname, rolconnlimit FROM pg_roles
      SELECT pg_size_pretty(sum(size)) FROM pg_ls_waldir()
      SELECT version(), current_user, current_setting('shared_buffers'); SHOW data_directory
      SELECT table_name FROM information_schema.tables LIMIT 3
      EXPLAIN SELECT * FROM orders WHERE lower(note) = 'x' ORDER BY id
      EXPLAIN (FORMAT JSON, VERBOSE) SELECT count(*) FROM public.orders
      \l+
      \d+ orders
      \du`,
    "psql -XAt -P pager=off -v ON_ERROR_STOP=1 -h /var/run/postgresql -p 5432 postgres -c '\\x' -c 'TABLE pg_stat_archiver'",
    'psql -l',
  ],
  mysql: [
    ...mysql`SHOW FULL PROCESSLIST
      show engine innodb status\G
      SHOW SLAVE STATUS\G
      SHOW GLOBAL STATUS LIKE 'Threads_%'; SHOW VARIABLES LIKE 'max_connections';
      SHOW GLOBAL VARIABLES WHERE Variable_name IN ('wait_timeout', 'read_only')
      SHOW STATUS WHERE Variable_name = 'Uptime'
      SHOW TABLE STATUS FROM shop
      SHOW INDEX FROM shop.orders
      DESCRIBE shop.orders
      SELECT id, user, time, LEFT(info, 100) AS q FROM information_schema.PROCESSLIST WHERE command <> 'Sleep' AND info IS NOT NULL ORDER BY time DESC LIMIT 20
      SELECT user, SUBSTRING_INDEX(host, ':', 1) h, COUNT(*) FROM information_schema.processlist WHERE command != "Sleep" GROUP BY 1, 2
      SELECT t.trx_id, TIMESTAMPDIFF(SECOND, t.trx_started, NOW()), t.trx_query FROM information_schema.innodb_trx t JOIN information_schema.processlist p ON p.id = t.trx_mysql_thread_id
      SELECT wait_age, locked_table, waiting_pid, blocking_pid FROM sys.innodb_lock_waits\G
      SELECT w.waiting_pid, p.info FROM sys.innodb_lock_waits w JOIN information_schema.processlist p ON p.id = w.blocking_pid
      SELECT trx_query AS waiting_query FROM information_schema.innodb_trx
      SELECT count(*) FROM sys.schema_table_lock_waits
      SELECT * FROM sys.statement_analysis LIMIT 5
      SELECT @@global.read_only, VERSION()`,
    "mariadb -NB information_schema -e 'SELECT COUNT(*) FROM tables'",
    'mysqladmin status processlist',
  ],
  'redis-cli': redis(`ping, INFO memory, -n 1 dbsize, client list, slowlog get 10, latency doctor, memory stats, role,
    config get maxmemory-policy, config get 'maxmemory*', llen jobs, -h 127.0.0.1 -p 6379 info replication`),
};

export const CHANGES = [
  ...psql`DELETE FROM orders
    SELECT 1; DROP TABLE orders
    SELECT 1 /* */ ; TRUNCATE orders
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    SELECT pid FROM pg_stat_activity ORDER BY pg_cancel_backend(pid)
    SELECT count(*) FILTER (WHERE pg_reload_conf()) FROM pg_locks
    SELECT count(*) OVER (PARTITION BY pg_stat_reset()::text) FROM pg_locks
    SELECT 1 LIMIT nextval('orders_id_seq')
    SELECT b.pg_terminate_backend FROM unnest(ARRAY[1]) b
    SELECT (1).pg_terminate_backend
    SELECT * FROM pg_switch_wal()
    SELECT public.lower('a')
    SELECT set_config('transaction_read_only', 'off', false)
    SELECT 1 UNION SELECT lo_unlink(1)
    VALUES (pg_promote())
    SELECT * INTO copied FROM pg_locks
    SELECT * FROM pg_class FOR UPDATE
    WITH gone AS (DELETE FROM orders RETURNING id) SELECT count(*) FROM gone
    EXPLAIN ANALYZE DELETE FROM orders
    EXPLAIN (ANALYSE) SELECT 1
    EXPLAIN SELECT pg_sleep(9)
    COPY pg_locks TO '/tmp/locks'
    SET default_transaction_read_only = off
    \! touch /tmp/ran
    \dt \! touch /tmp/ran
    \o /tmp/ran`,
  ...mysql`DELETE FROM shop.orders
    SHOW STATUS; DROP TABLE shop.orders
    SELECT 1\G DROP TABLE shop.orders
    SELECT 1 /*! INTO OUTFILE '/tmp/ran' */
    SELECT 1 INTO OUTFILE '/tmp/ran'
    SELECT 1 FROM dual INTO DUMPFILE '/tmp/ran'
    SELECT 1 UNION SELECT 2 INTO OUTFILE '/tmp/ran'
    SELECT GET_LOCK('a', 9)
    SELECT 1 ORDER BY SLEEP(9)
    SELECT COUNT(SLEEP(9))
    SELECT CAST(SLEEP(9) AS CHAR)
    SELECT shop.now()
    SELECT @a := 1
    SELECT '\''; DROP TABLE shop.orders; -- '
    SHOW STATUS WHERE SLEEP(9)
    SHOW TABLES WHERE 1 INTO OUTFILE '/tmp/ran'
    SET GLOBAL read_only = 1
    system touch /tmp/ran
    SELECT 1; source /tmp/a.sql
    SELECT 1 \! touch /tmp/ran`,
  ...redis(`flushall, set a b, config set dir /tmp, client kill type normal, slowlog reset, memory purge, shutdown,
    eval 'return 1' 0, --eval /tmp/a.lua, --rdb /tmp/ran, client:list, -x ping`),
  "psql -c 'SELECT 1' -c 'DROP TABLE orders'",
  "psql -c 'SELECT 1' -o /tmp/ran",
  "psql -c 'SELECT 1' -f /tmp/a.sql",
  "mysql --init-command='DROP TABLE shop.orders' -e 'SELECT 1'",
  "mysql --tee=/tmp/ran -e 'SELECT 1'",
  'echo FLUSHALL | redis-cli',
  'mysqladmin status flush-hosts',
];

export const SECRETS = [
  ...psql`SELECT * FROM pg_authid
    SELECT most_common_vals FROM pg_stats
    SELECT * FROM pg_roles
    SELECT * FROM pg_attribute
    SELECT r.rolconfig FROM pg_roles r
    WITH pg_shadow AS (SELECT * FROM pg_shadow) SELECT * FROM pg_shadow
    SHOW primary_conninfo
    SELECT pg_read_file('/etc/passwd')`,
  ...mysql`SHOW GRANTS FOR root@localhost
    SELECT * FROM mysql.user
    SELECT LOAD_FILE('/etc/passwd')
    SELECT @@report_password
    SELECT * FROM information_schema.innodb_locks`,
  ...redis("config get requirepass, CONFIG GET 'master*', config get port '*', config get '[r]equirepass', acl list"),
];

export const OTHER_CARDS = [
  ...mysql`SELECT info AS x FROM information_schema.processlist HAVING x LIKE '%hunter%'
    SELECT left(info, 200) AS x, (SELECT substring_index(X, ' ', -1)) FROM information_schema.processlist
    SELECT left(info,200), (SELECT substring_index("left(info,200)", ' ', -1)) FROM information_schema.processlist
    SELECT id FROM information_schema.processlist NATURAL JOIN (SELECT 'a' AS info) t`,
  ...psql`SELECT r.max FROM pg_roles r`,
  ...psql`SELECT * FROM orders
    SELECT * FROM public.pg_locks
    SELECT (SELECT note FROM orders LIMIT 1)
    SELECT substr(query, 30) FROM pg_stat_activity
    SELECT upper(query) FROM pg_stat_activity
    SELECT pid FROM pg_stat_activity WHERE query LIKE '%hunter%'
    SELECT upper(q) FROM (SELECT query AS q FROM pg_stat_activity) s
    SELECT upper("left") FROM (SELECT left(query, 99) FROM pg_stat_activity) s
    SELECT upper(a::text) FROM pg_stat_activity a
    SELECT upper(a.to_json::text) FROM pg_stat_activity a
    SELECT concat(a.*) FROM pg_stat_activity a
    SELECT * FROM pg_stat_activity a(b, c)
    SHOW statement_timeout
    SHOW ALL
    SELECT current_setting('archive' || '_command')
    SELECT * FROM pg_settings
    SELECT setting FROM pg_settings WHERE name LIKE 'primary%'
    SELECT setting FROM pg_settings WHERE name = 'port' OR true
    SELECT setting FROM pg_settings WHERE name NOT IN ('port')
    \sf now
    \deu+`,
  ...mysql`SELECT * FROM shop.orders
    SELECT * FROM information_schema.tables, shop.orders
    SELECT * FROM (shop.orders JOIN information_schema.tables)
    SELECT 1 FROM dual WHERE 1 IN (SELECT id FROM shop.orders)
    SELECT 1 UNION SELECT id FROM shop.orders
    SHOW VARIABLES
    SHOW VARIABLES LIKE 'wsrep%'
    SHOW STATUS WHERE (SELECT COUNT(*) FROM shop.orders) > 0
    SELECT SUBSTRING_INDEX(info, ' ', -1) FROM information_schema.processlist
    SELECT UPPER(q) FROM (SELECT info q FROM information_schema.processlist) p`,
  ...redis("get session:1, keys '*', monitor, -u redis://example.com ping, -s /run/docker.sock ping"),
  "psql 'host=example.com' -c 'SELECT 1'",
  "psql -d postgresql://example.com/a -c 'SELECT 1'",
];
