import { atMost, matching, numbers, type Operands, type ReadRule } from '../reads/rule.ts';

const names = matching(/^\w[\w.-]*$/);
const PHP_VERSIONS = ['', '7.4', '8.0', '8.1', '8.2', '8.3', '8.4', '8.5'];

/** A configuration can include any file and echo its lines in an error, so only the system's own is checked. */
function configuration(pattern: RegExp): Operands {
  return { kind: 'file', pattern };
}

const rules: ReadRule[] = [
  {
    program: PHP_VERSIONS.map((version) => `php${version}`).join(' '),
    appliesTo: (argv) => argv.length === 2,
    options: '-v,--version -m,--modules --ini',
    needsOneOf: '-v -m --ini',
    reads: ['php -v', 'php -m', 'php --ini'],
    asks: { 'php -r 1': ['shell'] },
  },
  {
    program: PHP_VERSIONS.map((version) => `php-fpm${version}`).join(' '),
    // `-t` is left out: it opens the log for writing.
    appliesTo: (argv) => argv.length === 2,
    options: '-v -m',
    needsOneOf: '-v -m',
    // OPcache would make a lock file in /tmp. `-v` heeds no setting, so it goes without php.ini.
    harden: (call) => call.argv.toSpliced(1, 0, ...(call.has('-v') ? ['-n'] : ['-d', 'opcache.enable=0'])),
    reads: ['php-fpm8.2 -v', 'php-fpm8.2 -m'],
  },
  {
    program: 'named-checkconf',
    options: '-z -l -j -v',
    reveals: '-p',
    operands: atMost(1, configuration(/^\/etc\/(bind\/)?named\.conf(\.\w+)?$/)),
    reads: ['named-checkconf', 'named-checkconf -z /etc/bind/named.conf'],
  },
  {
    program: 'named-checkzone',
    options: '-q -j -d',
    writes: '-o=',
    operands: atMost(
      2,
      configuration(/^([\w-][\w.-]*|\/(etc\/bind|var\/(named|(lib|cache)\/bind))(\/[\w-][\w.-]*)+)$/),
    ),
    reads: ['named-checkzone localhost /etc/bind/db.local'],
  },
  {
    program: 'rndc',
    needs: ['network', 'unixSocket'],
    subcommands: { status: {}, zonestatus: { operands: atMost(1, names) } },
    reads: ['rndc status'],
  },
  { program: 'postmulti', needs: ['network', 'netlink'], options: '-l -a', needsOneOf: '-l', reads: ['postmulti -l'] },
  {
    program: 'qshape',
    needs: ['network', 'netlink'],
    options: '-s -p -l -b= -t= -n=',
    operands: matching(/^(incoming|active|deferred|hold|maildrop)$/),
    reads: ['qshape deferred'],
  },
  {
    program: 'multipathd',
    needs: ['unixSocket'],
    subcommands: {
      'show list': {
        subcommands: {
          'paths maps multipaths topology status daemon devices config blacklist wildcards': {
            operands: atMost(1, matching(/^(status|stats|topology|json|local)$/)),
          },
        },
      },
    },
    reads: ['multipathd show paths'],
  },
  {
    program: 'rpcinfo',
    needs: ['network', 'unixSocket'],
    options: '-p -s',
    operands: atMost(1, matching(/^(localhost|127\.0\.0\.1)$/)),
    reads: ['rpcinfo -p'],
  },
  { program: 'mountstats', options: '--nfs --rpc --raw', operands: matching(/^\//), reads: ['mountstats'] },
  { program: 'cloud-id', options: '-j,--json -l,--long', reads: ['cloud-id'] },
  {
    program: 'logrotate',
    options: '-d,--debug -v,--verbose -f,--force',
    needsOneOf: '-d',
    operands: configuration(/^\/etc\/logrotate\.(conf|d\/[\w*][\w.*-]*)$/),
    reads: ['logrotate -d /etc/logrotate.conf', 'logrotate -d /etc/logrotate.d/nginx'],
  },
  {
    program: 'run-parts',
    options: '--test --list',
    needsOneOf: '--test --list',
    operands: atMost(1, matching(/^\//)),
    reads: ['run-parts --test /etc/cron.daily'],
  },
  { program: 'pwck', options: '-r,--read-only -q,--quiet', needsOneOf: '-r', reads: ['pwck -r'] },
  { program: 'grpck', options: '-r,--read-only', needsOneOf: '-r', reads: ['grpck -r'] },
  { program: 'pinky', options: '-s -f -w -i -q', operands: names, reads: ['pinky'] },
  {
    program: 'systemd-tmpfiles',
    options: '--cat-config --no-pager',
    needsOneOf: '--cat-config',
    reads: ['systemd-tmpfiles --cat-config'],
  },
  { program: 'findfs', operands: atMost(1, matching(/^(PART)?(LABEL|UUID)=/)), reads: ['findfs LABEL=data'] },
  // With a second operand it sets the label.
  { program: 'e2label', needs: ['devices'], operands: atMost(1, matching(/^\/dev\//)), reads: ['e2label /dev/sda1'] },
  {
    program: 'partx',
    needs: ['devices'],
    options: '-s,--show -b,--bytes -g,--noheadings -o,--output=',
    needsOneOf: '-s',
    operands: atMost(1, matching(/^\/dev\//)),
    reads: ['partx --show /dev/sda'],
  },
  { program: 'dnsdomainname', needs: ['network', 'netlink'], reads: ['dnsdomainname'] },
  { program: 'cifsiostat tapestat', options: '-k -m -t --human', operands: numbers, reads: ['cifsiostat', 'tapestat'] },
  { program: 'lnstat', options: '-c,--count= -i,--interval= -k,--keys= -j,--json -d,--dump', reads: ['lnstat -d'] },
];

/** Checks and status commands of servers, and the smaller tools of a system. */
export const serverTools: ReadRule[] = rules.map((rule) => ({ ...rule, onlyConfined: true }));
