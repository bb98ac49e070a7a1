import { atMost, matching, text, type ReadRule } from '../reads/rule.ts';

/** What the machine is, and what time it has. */
export const host: ReadRule[] = [
  {
    program: 'uname',
    syntax: 'gnu',
    options: `-a,--all -s,--kernel-name -n,--nodename -r,--kernel-release -v,--kernel-version -m,--machine -p,--processor -i
      -o,--operating-system`,
    reads: ['uname -a'],
  },
  { program: 'uptime', options: '-p,--pretty -s,--since', reads: ['uptime -p'] },
  { program: 'arch hostid tty runlevel whoami logname getenforce', reads: ['arch', 'whoami'] },
  { program: 'nproc', options: '--all', reads: ['nproc --all'] },
  {
    program: 'free',
    syntax: 'gnu',
    options: `-b,--bytes -k,--kibi -m,--mebi -g,--gibi --kilo --mega --giga -h,--human --si -l,--lohi -t,--total -v,--committed
      -w,--wide -s,--seconds= -c,--count=`,
    reads: ['free -h', 'free -m -s 1 -c 3'],
  },
  {
    program: 'hostname',
    options: '-a,--alias -A,--all-fqdns -d,--domain -f,--fqdn,--long -i,--ip-address -I,--all-ip-addresses -s,--short',
    reads: ['hostname -I'],
    asks: { 'hostname web-2': ['other'], 'hostname -F /tmp/name': ['other'] },
  },
  {
    program: 'date',
    syntax: 'gnu',
    options:
      '-d,--date=ANY -I,--iso-8601[=] -R,--rfc-email,--rfc-2822 --rfc-3339= -r,--reference= -u,--utc,--universal',
    operands: atMost(1, matching(/^\+/)),
    reads: ['date -u +%FT%TZ', "date -d '-1 hour' -Iseconds"],
    asks: { 'date -s 10:00': ['other'], 'date 010100002030': ['other'] },
  },
  { program: 'cal ncal', options: '-3 -y -m -w', operands: matching(/^\d+$/), reads: ['cal -3'] },
  {
    program: 'lsb_release',
    options: '-a,--all -i,--id -d,--description -r,--release -c,--codename -s,--short',
    reads: ['lsb_release -cs'],
  },
  { program: 'getconf', options: '-a', operands: text, reads: ['getconf PAGESIZE'] },
  { program: 'locale', options: '-a -m -k -c', operands: text, reads: ['locale -a'] },
  {
    program: 'zdump',
    options: '-v -V -c=',
    operands: matching(/^[\w+-]+(\/[\w+-]+)*$|^\/etc\/localtime$/),
    reads: ['zdump UTC'],
  },
  {
    program: 'dmesg',
    options: `-T,--ctime -H,--human -k,--kernel -u,--userspace -l,--level= -f,--facility= -x,--decode -t,--notime -r,--raw
      -e,--reltime -d,--show-delta -w,--follow -W,--follow-new -L,--color[=] -P,--nopager -J,--json --time-format= --since=
      --until=`,
    reads: ['dmesg -T --level=err,warn'],
    asks: { 'dmesg -Tc': ['other'], 'dmesg --clear': ['other'] },
  },
  {
    program: 'sysctl',
    options: '-a,-A,--all -n,--values -N,--names -e,--ignore -b,--binary -r,--pattern=',
    operands: matching(/^[\w-]+([./][\w-]+)*$/),
    reads: ['sysctl -n vm.swappiness', 'sysctl -a'],
    asks: {
      'sysctl vm.swappiness=1': ['other'],
      'sysctl -w net.ipv4.ip_forward=1': ['network'],
      'sysctl -p': ['other'],
    },
  },
  { program: 'lsmod', reads: ['lsmod'] },
  {
    program: 'modinfo',
    options: '-F,--field= -n -d -p -a -l -k=',
    operands: text,
    reads: ['modinfo -F version e1000e'],
  },
  {
    program: 'lscpu',
    options: '-a,--all -b -c -B -J,--json -x -y -e,--extended[=] -p,--parse[=] -C,--caches[=]',
    reads: ['lscpu -e'],
  },
  { program: 'lsmem', options: '-a -b -J -n -o= --summary[=]', reads: ['lsmem'] },
  { program: 'lspci', options: '-v -n -k -m -t -D -b -s= -d=', reads: ['lspci -nnk'] },
  { program: 'lsusb', options: '-v -t -s= -d=', reads: ['lsusb -t'] },
  { program: 'lsscsi', options: '-g -s -l -t -v -i -w -H -d', reads: ['lsscsi -g'] },
  {
    program: 'lshw',
    syntax: 'words',
    options: '-short -businfo -json -xml -numeric -sanitize -quiet -class,-C,-c=',
    writes: '-dump=',
    reads: ['lshw -short -C disk'],
  },
  {
    program: 'dmidecode',
    options: '-t,--type= -s,--string= -q,--quiet -H,--handle= -u,--dump',
    writes: '--dump-bin=',
    reads: ['dmidecode -t memory'],
    asks: { 'dmidecode --dump-bin x': ['filesystem'] },
  },
  { program: 'sensors', options: '-A -f -u -j', operands: text, reads: ['sensors'], asks: { 'sensors -s': ['other'] } },
  { program: 'numastat', options: '-c -m -n -z -v -p=', reads: ['numastat -m'] },
  { program: 'numactl', options: '-H,--hardware -s,--show', needsOneOf: '-H -s', reads: ['numactl -H'] },
  {
    program: 'nvidia-smi',
    syntax: 'words',
    options: '-L,--list-gpus -q,--query -d,--display= -i,--id= --query-gpu= --query-compute-apps= --format= -l,--loop=',
    reads: ['nvidia-smi --query-gpu=memory.used --format=csv'],
    asks: { 'nvidia-smi -r': ['other'] },
  },
  {
    program: 'ipmitool',
    subcommands: {
      'sdr sensor sel': { operands: matching(/^(list|elist|info)$/), subcommands: {} },
      chassis: { subcommands: { status: {}, power: { subcommands: { status: {} } } } },
    },
    reads: ['ipmitool sel elist', 'ipmitool chassis status'],
    asks: { 'ipmitool sel clear': ['other'], 'ipmitool chassis power off': ['other'] },
  },
  {
    program: 'hwclock',
    options: '-r,--show --get -u,--utc -v,--verbose',
    reads: ['hwclock --show'],
    asks: { 'hwclock -w': ['other'] },
  },
  {
    program: 'chronyc',
    options: '-n -N -c',
    subcommands: { 'tracking activity ntpdata serverstats': {}, 'sources sourcestats': { options: '-v -a' } },
    reads: ['chronyc -n sources -v'],
    asks: { 'chronyc makestep': ['other'] },
  },
  {
    program: 'ntpq',
    options: '-p,--peers -n,--numeric -w',
    needsOneOf: '-p',
    reads: ['ntpq -pn'],
    asks: { 'ntpq -p example.com': ['other'] },
  },
  { program: 'ntpstat', reads: ['ntpstat'] },
  { program: 'sestatus', options: '-v -b', reads: ['sestatus'] },
  { program: 'getsebool', options: '-a', operands: text, reads: ['getsebool -a'] },
  {
    program: 'aa-status apparmor_status',
    options: '--json --enabled --enforced --complaining --verbose',
    reads: ['aa-status'],
  },
  {
    program: 'auditctl',
    options: '-l -s',
    needsOneOf: '-l -s',
    reads: ['auditctl -l'],
    asks: { 'auditctl -D': ['other'] },
  },
  {
    program: 'ausearch aureport',
    syntax: 'words',
    options: `-m,--message= -ts,--start= -te,--end= -k,--key= -c,--comm= -ua= -ui= -sv,--success= -f,--file= -i,--interpret
      -au,--auth -l,--login --failed --summary --raw`,
    reads: ['ausearch -m avc -ts recent -i'],
  },
  {
    program: 'ldconfig',
    options: '-p,--print-cache',
    needsOneOf: '-p',
    reads: ['ldconfig -p'],
    asks: { ldconfig: ['other'] },
  },
  {
    program: 'cloud-init',
    subcommands: { status: { options: '-l,--long --format=' } },
    reads: ['cloud-init status --long'],
  },
];
