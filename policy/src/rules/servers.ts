import { atMost, matching, refuse, type ReadRule } from '../reads/rule.ts';
import { reason } from '../reasons.ts';

const APACHE_READ = /^(-[vVtSMl]|configtest|-t -D DUMP_(VHOSTS|MODULES|RUN_CFG|INCLUDES))$/;

/** The packages' wrapper switches user, which a read can't. The tool behind it needs only the cookie, and no port of its own. */
const rabbitmq: Partial<ReadRule> = {
  needs: ['network', 'unixSocket', 'discardsOutput'],
  env: { HOME: '/var/lib/rabbitmq', LANG: 'C.UTF-8', RABBITMQ_CTL_ERL_ARGS: '-dist_listen false -start_epmd false' },
  harden: ({ argv: [program = '', ...rest] }) => [`/usr/lib/rabbitmq/bin/${program.split('/').at(-1)}`, ...rest],
};

/** Servers that can describe themselves. Each reads only the configuration that the system gave it. */
export const servers: ReadRule[] = [
  {
    program: 'nginx',
    needs: ['network', 'unixSocket'],
    // `-c`, `-p` and `-g` are left out: a configuration can load modules and create files.
    options: '-v -V -t -T -q',
    needsOneOf: '-v -V -t -T',
    reads: ['nginx -V', 'nginx -t', 'nginx -T'],
    asks: { nginx: ['service'], 'nginx -s reload': ['service'], 'nginx -t -c /tmp/a.conf': ['service'] },
  },
  {
    program: 'apachectl apache2ctl httpd apache2',
    needs: ['network', 'unixSocket'],
    syntax: 'free',
    operands: matching(/^(-[vVtSMlD]|configtest|DUMP_\w+)$/),
    inspect: ({ operands }) => (APACHE_READ.test(operands.join(' ')) ? {} : refuse(reason('policy.starts_server'))),
    reads: ['apachectl -S', 'apache2ctl configtest'],
    asks: { 'apachectl graceful': ['service'], httpd: ['service'] },
  },
  {
    program: 'haproxy',
    needs: ['network', 'unixSocket'],
    syntax: 'words',
    options: '-v -vv -c -V -f=FILE',
    values: { '-f': /^\/etc\/haproxy\/[\w-][\w.-]*$/ },
    needsOneOf: '-v -vv -c',
    reads: ['haproxy -vv', 'haproxy -c -f /etc/haproxy/haproxy.cfg'],
    asks: { 'haproxy -f /etc/haproxy/haproxy.cfg': ['service'] },
  },
  {
    program: 'caddy',
    syntax: 'cobra',
    subcommands: {
      'version build-info': {},
      'list-modules': { options: '--versions --packages -s,--skip-standard' },
      'adapt validate': {
        onlyConfined: true,
        options: '--config=FILE --adapter= --pretty',
        values: { '--config': /^\/etc\/caddy\/\w[\w.-]*$/ },
        needsOneOf: '--config',
      },
    },
    reads: [
      'caddy version',
      'caddy adapt --config /etc/caddy/Caddyfile',
      'caddy validate --config /etc/caddy/Caddyfile',
    ],
  },
  {
    program: 'sshd',
    needs: ['network', 'nullDevice'],
    options: '-t -T -C=',
    needsOneOf: '-t -T',
    reads: ['sshd -T'],
    asks: { 'sshd -p 2222': ['service'] },
  },
  {
    program: 'ssh',
    needs: ['nullDevice'],
    options: '-V',
    needsOneOf: '-V',
    reads: ['ssh -V'],
    asks: { 'ssh db-1 reboot': ['network', 'service'] },
  },
  { program: 'mailq', needs: ['unixSocket', 'network', 'netlink'], reads: ['mailq'] },
  {
    program: 'postqueue',
    needs: ['unixSocket', 'network', 'netlink'],
    options: '-p -j',
    needsOneOf: '-p -j',
    reads: ['postqueue -p'],
    asks: { 'postqueue -f': ['service'] },
  },
  {
    program: 'postconf',
    needs: ['network', 'netlink'],
    options: '-n -d -h -x -f -m -M -P -F -H -p -a -A -l',
    operands: matching(/^\w+$/),
    reads: ['postconf -n', 'postconf -Mf', 'postconf -a'],
    asks: { 'postconf a=b': ['other'] },
  },
  { program: 'pg_lsclusters', options: '-h', reads: ['pg_lsclusters'] },
  { program: 'varnishstat', options: '-1 -j -f=', needsOneOf: '-1 -j', reads: ['varnishstat -1'] },
  {
    program: 'exim exim4',
    needs: ['network', 'netlink'],
    syntax: 'words',
    options: '-bp -bpc -bV',
    needsOneOf: '-bp -bpc -bV',
    reads: ['exim -bpc'],
  },
  {
    ...rabbitmq,
    program: 'rabbitmqctl',
    options: '-p,--vhost= -q,--quiet -s,--silent --formatter= --no-table-headers',
    subcommands: {
      'status cluster_status ping version list_feature_flags list_vhosts list_users list_policies list_permissions': {},
      'list_queues list_connections list_channels list_consumers list_exchanges list_bindings': {
        operands: matching(/^\w+$/),
      },
    },
    reads: ['rabbitmqctl list_queues name messages'],
    asks: { 'rabbitmqctl purge_queue mail': ['service'] },
  },
  {
    ...rabbitmq,
    program: 'rabbitmq-diagnostics',
    onlyConfined: true,
    options: '-q,--quiet -s,--silent --formatter= --unit=',
    subcommands: {
      'status cluster_status ping alarms listeners memory_breakdown check_running check_local_alarms check_port_connectivity':
        {},
      'check_alarms check_virtual_hosts server_version erlang_version log_location is_running': {},
      check_port_listener: { operands: atMost(1, matching(/^\d+$/)) },
    },
    reads: ['rabbitmq-diagnostics -q alarms', 'rabbitmq-diagnostics -q server_version'],
  },
  {
    program: 'pcs',
    needs: ['network', 'unixSocket'],
    subcommands: { status: { options: '--full', operands: atMost(1, matching(/^(resources|nodes|cluster)$/)) } },
    reads: ['pcs status --full'],
  },
];
