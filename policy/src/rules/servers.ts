import { atMost, matching, refuse, type ReadRule } from '../reads/rule.ts';

/** Servers that can describe themselves. Each reads only the configuration that the system gave it. */
export const servers: ReadRule[] = [
  {
    program: 'nginx',
    // `-c`, `-p` and `-g` are left out: a configuration can load modules and create files.
    options: '-v -V -t -T -q',
    needsOneOf: '-v -V -t -T',
    reads: ['nginx -V', 'nginx -t', 'nginx -T'],
    asks: { nginx: ['service'], 'nginx -s reload': ['service'], 'nginx -t -c /tmp/a.conf': ['service'] },
  },
  {
    program: 'apachectl apache2ctl httpd apache2',
    syntax: 'free',
    operands: atMost(1, matching(/^(-[vVtSMl]|configtest)$/)),
    inspect: ({ operands }) => (operands.length > 0 ? {} : refuse('With no option, that starts the server.')),
    reads: ['apachectl -S', 'apache2ctl configtest'],
    asks: { 'apachectl graceful': ['service'], httpd: ['service'] },
  },
  {
    program: 'haproxy',
    syntax: 'words',
    options: '-v -vv -c -V -f=FILE',
    values: { '-f': /^\/etc\/haproxy\/[\w-][\w.-]*$/ },
    needsOneOf: '-v -vv -c',
    reads: ['haproxy -vv', 'haproxy -c -f /etc/haproxy/haproxy.cfg'],
    asks: { 'haproxy -f /etc/haproxy/haproxy.cfg': ['service'] },
  },
  { program: 'caddy', subcommands: { 'version list-modules': {} }, reads: ['caddy version'] },
  {
    program: 'sshd',
    options: '-t -T -C=',
    needsOneOf: '-t -T',
    reads: ['sshd -T'],
    asks: { 'sshd -p 2222': ['service'] },
  },
  {
    program: 'ssh',
    options: '-V',
    needsOneOf: '-V',
    reads: ['ssh -V'],
    asks: { 'ssh db-1 reboot': ['network', 'service'] },
  },
  { program: 'mailq', reads: ['mailq'] },
  {
    program: 'postqueue',
    options: '-p -j',
    needsOneOf: '-p -j',
    reads: ['postqueue -p'],
    asks: { 'postqueue -f': ['service'] },
  },
  {
    program: 'postconf',
    options: '-n -d -h -x',
    operands: matching(/^\w+$/),
    reads: ['postconf -n'],
    asks: { 'postconf a=b': ['other'] },
  },
  { program: 'pg_lsclusters', options: '-h', reads: ['pg_lsclusters'] },
  { program: 'varnishstat', options: '-1 -j -f=', needsOneOf: '-1 -j', reads: ['varnishstat -1'] },
  { program: 'exim exim4', syntax: 'words', options: '-bp -bpc -bV', needsOneOf: '-bp -bpc -bV', reads: ['exim -bpc'] },
  {
    program: 'rabbitmqctl',
    options: '-p,--vhost= -q,--quiet',
    subcommands: {
      'status cluster_status list_vhosts': {},
      'list_queues list_connections list_channels list_consumers list_exchanges': { operands: matching(/^\w+$/) },
    },
    reads: ['rabbitmqctl list_queues name messages'],
    asks: { 'rabbitmqctl purge_queue mail': ['service'] },
  },
  {
    program: 'pcs',
    subcommands: { status: { options: '--full', operands: atMost(1, matching(/^(resources|nodes|cluster)$/)) } },
    reads: ['pcs status --full'],
  },
];
