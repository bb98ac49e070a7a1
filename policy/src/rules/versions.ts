import { list } from '../list.ts';
import { type ReadRule, text } from '../reads/rule.ts';

/** Programs that have no other read, by the words that make them print their version. `python -v` is not one. */
const PROGRAMS_BY_FLAGS = {
  '--version': `bash gcc g++ cc clang make cmake xargs rsync containerd dockerd runc kubelet etcd prometheus node_exporter
    dovecot ansible gunicorn pg_config pg_dump mysqldump mongod gpg promtool alertmanager pg_restore pg_basebackup`,
  '--version -v': 'node nodejs npm ruby perl redis-server valkey-server keepalived squid',
  '--version -V': 'python python2 python3 postgres mysqld mariadbd memcached pgbouncer',
  '--version -version': 'java',
  '-v': 'rsyslogd',
  '-v -V': 'named',
  version: 'go',
};

export const versions: ReadRule[] = Object.entries(PROGRAMS_BY_FLAGS).map(([flags, program]) => ({
  program,
  syntax: 'free',
  onlyConfined: true,
  operands: text,
  appliesTo: (argv) => argv.length === 2 && list(flags).includes(argv[1]!),
  reads: list(program).map((name) => `${name} ${list(flags).at(-1)}`),
}));
