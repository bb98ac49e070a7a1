import { atMost, matching, nothing, refuse, text, type Call, type ReadRule } from '../reads/rule.ts';
import { reason } from '../reasons.ts';

/** A builtin has no program of its own. Its words reach bash as arguments, and are never parsed as code. */
function throughBash({ argv }: Call): string[] {
  return ['bash', '--norc', '--noprofile', '-c', 'builtin "$@"', 'bash', ...argv];
}

/** What a shell user takes for granted: its simplest builtins, and the wrappers that may go around a read. */
export const shell: ReadRule[] = [
  {
    program: 'echo true false',
    syntax: 'free',
    operands: text,
    reads: ['echo "rm -rf /"', 'echo -e "a\\tb" ---', 'true', 'false || echo no'],
    asks: { 'echo $HOME': ['shell'], 'echo x > /tmp/x': ['filesystem'], 'echo $DB_PASSWORD': ['secret', 'shell'] },
  },
  {
    program: 'printf',
    optionsFirst: true,
    operands: text,
    reads: ["printf '%s\\n' a -b"],
    asks: { 'printf -v PATH /tmp': ['other'] },
  },
  {
    program: 'test [',
    needs: ['names'],
    syntax: 'free',
    operands: matching(/^(?!-[vR]$)/),
    reads: ['test -f /etc/shadow', '[ -d /srv ] && echo yes'],
    asks: { "test -v 'a[$(id)]'": ['other'] },
  },
  {
    program: 'cd',
    needs: ['names'],
    operands: atMost(1, matching(/^[^-]/)),
    // The stages after it are run in the folder. This one only succeeds or fails as `cd` would.
    harden: ({ operands: [directory = '.'] }) => [
      'find',
      `${directory.startsWith('/') ? '' : './'}${directory}/.`,
      '-prune',
      '!',
      '-type',
      'd',
    ],
    reads: ['cd /var/log && ls', 'cd /srv; cd shop; ls'],
    asks: { 'cd /etc && cat shadow': ['secret'], 'cd -': ['other'], 'false && cd /srv; ls': ['other'] },
  },
  { program: ':', harden: () => ['true'], reads: [':'], asks: { ': > app.log': ['filesystem'] } },
  { program: 'pwd', options: '-L -P', reads: ['pwd -P'] },
  { program: 'sleep', operands: matching(/^\d+(\.\d+)?[smhd]?$/), reads: ['sleep 0.5'] },
  {
    program: 'seq',
    options: '-w,--equal-width -s,--separator= -f,--format=',
    operands: matching(/^\d+(\.\d+)?$/),
    reads: ['seq -w 1 10'],
  },
  { program: 'expr', syntax: 'free', operands: text, reads: ['expr 1 + 2'] },
  { program: 'which', options: '-a', operands: text, reads: ['which -a python3 rm'] },
  { program: 'whereis', options: '-b -m -s -l -u', operands: text, reads: ['whereis nginx'] },
  { program: 'type', options: '-a -t -p -P', operands: text, harden: throughBash, reads: ['type -a python3'] },
  {
    program: 'command',
    options: '-v -V',
    optionsFirst: true,
    needsOneOf: '-v -V',
    operands: text,
    harden: throughBash,
    reads: ['command -v docker'],
    asks: { 'command rm -v x': ['filesystem'] },
  },
  {
    program: 'ulimit',
    needs: ['realLimits'],
    options: '-a -H -S -c -d -e -f -i -l -m -n -p -q -r -s -t -u -v -x',
    harden: throughBash,
    reads: ['ulimit -a', 'ulimit -Hn'],
    asks: { 'ulimit -n 65535': ['other'] },
  },
  { program: 'umask', options: '-S -p', harden: throughBash, reads: ['umask'], asks: { 'umask 000': ['other'] } },
  {
    program: 'timeout',
    syntax: 'gnu',
    options: '-s,--signal= -k,--kill-after= --preserve-status --foreground -v,--verbose',
    optionsFirst: true,
    wrapsAfter: 1,
    inspect: () => refuse(reason('policy.timeout')),
    reads: ['timeout 5 tail -f app.log', 'timeout -s INT -k 1 5s nice ls'],
    asks: { 'timeout 5 rm x': ['filesystem'], 'timeout 5 cat .env': ['secret'], 'timeout 5 ./ls': ['shell'] },
  },
  {
    program: 'nice',
    syntax: 'gnu',
    options: '-n,--adjustment=',
    optionsFirst: true,
    countOption: true,
    wrapsAfter: 0,
    operands: nothing,
    reads: ['nice -n 19 du -sh /var', 'nice -10 ls'],
    asks: { 'nice -n 19 apt-get upgrade': ['package'] },
  },
  { program: 'bc', options: '-l -q', reads: ["echo '2^10' | bc -l"] },
  { program: 'factor', onlyConfined: true, operands: matching(/^\d{1,20}$/), reads: ['factor 12'] },
];
