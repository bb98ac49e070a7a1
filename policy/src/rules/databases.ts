import { objection } from '../objection.ts';
import type { Contact, Pins } from '../probes/contact.ts';
import { mapValues, pinOf } from '../probes/pinWords.ts';
import { type Call, type Finding, matching, type ReadRule, refuse, text } from '../reads/rule.ts';
import { judgeMysql } from '../sql/judgeMysql.ts';
import { judgePostgresql } from '../sql/judgePostgresql.ts';
import { judgeRedis } from '../sql/judgeRedis.ts';
import { SESSION_SETTINGS as MYSQL_SESSION } from '../sql/mysqlCatalogue.ts';
import { SESSION_SETTINGS as POSTGRESQL_SESSION } from '../sql/postgresqlCatalogue.ts';
import { reason } from '../reasons.ts';

/** Anything else could be a connection string, or a list of hosts. */
const NAME = /^\w[\w.-]*$/;
const HOST = /^[\w:][\w.:-]*$/;
const PORT = /^\d{1,5}$/;

const client: Partial<ReadRule> = {
  needs: ['network', 'unixSocket'],
  onlyConfined: true,
  whenWrapped: objection(reason('sql.wrapped'), 'db'),
};

function contactsOf(call: Call): Contact[] {
  return call.values('-h').flatMap((host) => (host.startsWith('/') ? [] : { host }));
}

/** The command's words, with its host at the checked address, and these options first. */
function pinned(call: Call, pins: Pins, options: string[]): string[] {
  return mapValues(call, '-h', (host) => pinOf(call, pins, host)).toSpliced(1, 0, ...options);
}

function inspectPsql(call: Call): Finding {
  if (!call.has('-c', '-l')) return refuse(reason('sql.needs_statement', { option: '`-c`' }));
  return { objections: judgePostgresql(call.values('-c')), contacts: contactsOf(call) };
}

function inspectMysql(call: Call): Finding {
  // Given several, one client takes the last and another joins them.
  const [script, ...more] = call.values('-e');
  const databases = [...call.values('-D'), ...call.operands];
  if (!script?.trim() || more.length > 0) return refuse(reason('sql.needs_statement', { option: '`-e`' }));
  return { objections: judgeMysql(script, databases.length === 1 ? databases[0] : ''), contacts: contactsOf(call) };
}

function showsSlowLog({ operands }: Call): boolean {
  return /^slowlog get\b/i.test(operands.join(' '));
}

const MYSQL_CONNECTION =
  '-h,--host= -P,--port= -u,--user= -S,--socket= --protocol= --connect-timeout= --no-defaults -V,--version';
const MYSQL_VALUES = {
  '-h': HOST,
  '-P': PORT,
  '-u': NAME,
  '-S': /^(\/var)?\/(run\/(mysqld?|mariadb)|lib\/mysql|tmp)\/mysql[\w.-]*\.sock$/,
};

/** `--no-defaults` counts only as the first word, and only once. */
function withoutOptionFiles(call: Call, pins: Pins, options: string[]): string[] {
  const argv = pinned(call, pins, options).filter((word) => word !== '--no-defaults');
  return argv.toSpliced(1, 0, '--no-defaults');
}

/** Statistics of a known server. The statement is judged, and its session is read-only as well. */
export const databases: ReadRule[] = [
  {
    ...client,
    program: 'psql',
    options: `-c,--command=ANY -l,--list -d,--dbname= -h,--host= -p,--port= -U,--username= -w,--no-password -X,--no-psqlrc
      -A,--no-align -t,--tuples-only -x,--expanded -q,--quiet --csv -F,--field-separator= -P,--pset= -v,--set,--variable=
      -V,--version`,
    values: {
      '-d': NAME,
      '-U': NAME,
      '-p': PORT,
      '-h': /^([\w:][\w.:-]*|(\/var)?\/run\/postgresql\/?|\/tmp)$/,
      '-P': /^(pager(=(off|0))?|footer=off|expanded(=(on|off|auto))?|border=\d|format=(aligned|unaligned|csv))$/,
      '-v': /^ON_ERROR_STOP=\w+$/,
    },
    operands: { kind: 'text', max: 2, pattern: NAME },
    inspect: inspectPsql,
    env: {
      PGOPTIONS: Object.entries(POSTGRESQL_SESSION)
        .map(([name, value]) => `-c ${name}=${value}`)
        .join(' '),
      // The server then splits the text into tokens as the policy did.
      PGCLIENTENCODING: 'UTF8',
      PGCONNECT_TIMEOUT: '10',
      PGAPPNAME: 'nythronix-read',
    },
    // A monitoring login has no database of its own name.
    pin: (call, pins) =>
      pinned(call, pins, ['-X', '-w', ...(call.has('-d', '-U') || call.operands.length > 0 ? [] : ['-d', 'postgres'])]),
    reads: [
      'psql -c "SELECT pid, state, left(query, 80) FROM pg_stat_activity WHERE state <> \'idle\' AND pid <> pg_backend_pid()"',
      "psql -Atc 'SHOW max_connections' postgres",
      "psql -d postgres -c '\\dt+'",
    ],
    asks: {
      psql: ['db'],
      "psql -c 'SELECT pg_terminate_backend(7)'": ['db'],
      "psql -c 'SELECT * FROM pg_shadow'": ['secret', 'db'],
      "psql -h example.com -c 'SELECT 1'": ['network', 'db'],
    },
  },
  {
    ...client,
    program: 'mysql mariadb',
    options: `${MYSQL_CONNECTION} -e,--execute=ANY -D,--database= -B,--batch -N,--skip-column-names -s,--silent -t,--table
      -E,--vertical -r,--raw -A,--no-auto-rehash`,
    values: { ...MYSQL_VALUES, '-D': NAME },
    operands: { kind: 'text', max: 1, pattern: NAME },
    inspect: inspectMysql,
    outputFormat: (call) =>
      /\bengine\s+innodb\b/i.test(call.values('-e').join()) ? { kind: 'innodb-status' } : undefined,
    pin(call, pins, isInRuleSet) {
      const options = [`--init-command=${MYSQL_SESSION}`, '--connect-timeout=10'];
      return (isInRuleSet && !call.has('--no-defaults') ? pinned : withoutOptionFiles)(call, pins, options);
    },
    reads: ["mysql -e 'SHOW REPLICA STATUS\\G'", 'mariadb -Ne "SHOW VARIABLES LIKE \'max_connections\'"'],
    asks: { "mysql -e 'KILL 7'": ['db'], "mysql -e 'SHOW GRANTS'": ['secret', 'db'] },
  },
  {
    ...client,
    program: 'mysqladmin mariadb-admin',
    options: `${MYSQL_CONNECTION} -v,--verbose -s,--silent -r,--relative -i,--sleep= -c,--count=`,
    values: MYSQL_VALUES,
    operands: matching(/^(ping|stat(us)?|ext(ended(-status)?)?|proc(esslist)?|ver(sion)?)$/),
    inspect: (call) => ({ contacts: contactsOf(call) }),
    pin: (call, pins) => withoutOptionFiles(call, pins, []),
    reads: ['mysqladmin ping', 'mysqladmin proc stat'],
    asks: { 'mysqladmin status shutdown': ['db'] },
  },
  {
    ...client,
    program: 'redis-cli valkey-cli',
    syntax: 'words',
    optionsFirst: true,
    options: '-h= -p= -s= -n= --raw --no-raw --latency -v,--version',
    values: {
      '-h': HOST,
      '-p': PORT,
      '-n': PORT,
      '-s': /^(\/var)?\/(run(\/[\w-]+)?|tmp)\/(redis|valkey)[\w.-]*\.sock$/,
    },
    operands: text,
    inspect: (call) => ({
      objections: call.has('--latency') && call.operands.length === 0 ? [] : judgeRedis(call.operands),
      contacts: contactsOf(call),
    }),
    // Only the numbered form of the slow log tells a command's values from its other words.
    pin: (call, pins) =>
      showsSlowLog(call) ? pinned(call, pins, ['--no-raw']).filter((word) => word !== '--raw') : pinned(call, pins, []),
    outputFormat: (call) => (showsSlowLog(call) ? { kind: 'slow-log' } : undefined),
    reads: ['redis-cli ping', "redis-cli -h 127.0.0.1 CONFIG GET 'maxmemory*'"],
    asks: { 'redis-cli flushall': ['db'], 'redis-cli get a': ['db'], "redis-cli config get '*'": ['secret', 'db'] },
  },
];
