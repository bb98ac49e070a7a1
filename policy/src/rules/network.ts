import { proveSocketFilter } from '../provers/proveSocketFilter.ts';
import { atMost, matching, nothing, numbers, refuse, text, type ReadRule, type Usage } from '../reads/rule.ts';
import { reason } from '../reasons.ts';

const named: Usage = { operands: text };

/** `ip`, `bridge` and `tc` list an object when they are given no verb. What follows a listing verb only selects. */
function listedBy(verbs: string): Usage {
  return { operands: nothing, subcommands: { [verbs]: named } };
}

/** Interfaces, routes, sockets and name resolution: this machine's own state. Nothing here contacts a host. */
export const network: ReadRule[] = [
  {
    program: 'ip',
    needs: ['netlink'],
    syntax: 'words',
    globalsFirst: true,
    options: `-4 -6 -s,-stats,-statistics,--stats -d,-details,--details -br,-brief,--brief -o,-oneline,--oneline -j,-json,--json
      -p,-pretty -c,-color,--color[=] -h,-human -t,-ts -f,-family= -n,-netns= -V`,
    subcommands: {
      'address addr ad a neighbour neighbor neigh n rule ru': listedBy('show sh s list ls lst l'),
      'route ro r': listedBy('show sh s list ls lst l get g'),
      // For a link, `s` is short for `set`.
      'link li l maddress maddr mroute tunnel nexthop vrf ntable tcp_metrics': listedBy('show sh list ls lst'),
      netns: listedBy('list ls show identify pids list-id'),
      xfrm: { subcommands: { policy: listedBy('list ls show count') } },
      monitor: { operands: matching(/^(all|link|address|route|neigh)$/) },
    },
    reads: ['ip a', 'ip -br -c addr show dev eth0', 'ip -s link', 'ip route get 10.0.0.1', 'ip r s table all'],
    asks: {
      'ip l s eth0 down': ['network'],
      'ip route flush all': ['network'],
      'ip -batch cmds': ['network'],
      'ip netns exec blue rm x': ['network', 'filesystem', 'shell'],
    },
  },
  {
    program: 'bridge',
    needs: ['netlink'],
    syntax: 'words',
    options: '-s -d -j -p -c',
    subcommands: { 'link fdb vlan mdb': listedBy('show list') },
    reads: ['bridge fdb show'],
  },
  {
    program: 'tc',
    needs: ['netlink'],
    syntax: 'words',
    options: '-s,-stats -d,-details -j -p -g',
    subcommands: { 'qdisc class filter': listedBy('show list ls') },
    reads: ['tc -s qdisc show dev eth0'],
    asks: { 'tc qdisc del dev eth0 root': ['network'] },
  },
  {
    program: 'brctl',
    needs: ['network', 'unixSocket'],
    subcommands: { 'show showmacs showstp': named },
    reads: ['brctl show'],
  },
  {
    program: 'ss',
    needs: (call) => [
      'netlink',
      ...(call.has('-p') ? ['descriptors' as const] : []),
      ...(call.has('-r') ? ['network' as const] : []),
    ],
    options: `-a,--all -l,--listening -n,--numeric -r,--resolve -p,--processes -t,--tcp -u,--udp -w,--raw -x,--unix
      -4,--ipv4 -6,--ipv6 -0 -s,--summary -e,--extended -i,--info -m,--memory -o,--options -H,--no-header
      -O,--oneline -S,--sctp -Z -f,--family= -A,--query= -N,--net= -d,--dccp -M,--mptcp`,
    writes: '-D,--diag=',
    operands: text,
    inspect: ({ operands }) => proveSocketFilter(operands),
    reads: ['ss -tulpn', "ss -tn state established '( dport = :5432 )'"],
    asks: { 'ss -tK dst 10.0.0.1': ['network'], 'ss -D out': ['filesystem'], 'ss dst example.com': ['network'] },
  },
  {
    program: 'netstat',
    needs: (call) => (call.has('-p') ? ['network', 'descriptors'] : ['network']),
    options: `-a,--all -l,--listening -n,--numeric -p,--program,--programs -t,--tcp -u,--udp -w -x,--unix -4 -6
      -r,--route -i,--interfaces -g,--groups -s,--statistics -e,--extend -o,--timers -c,--continuous
      -v,--verbose -W,--wide`,
    operands: atMost(1, numbers),
    reads: ['netstat -tulpn', 'netstat -s'],
  },
  {
    program: 'nstat',
    needs: ['netlink'],
    options: '-a,--ignore -z,--zeros -s,--noupdate -j,--json',
    operands: text,
    // Otherwise it saves the counters that it saw under /tmp.
    harden: ({ argv }) => argv.toSpliced(1, 0, '-s'),
    reads: ['nstat -az TcpRetransSegs'],
  },
  {
    program: 'ifconfig',
    needs: ['network', 'netlink'],
    syntax: 'words',
    options: '-a -s -v',
    optionsFirst: true,
    operands: atMost(1, text),
    reads: ['ifconfig -a', 'ifconfig eth0'],
    asks: { 'ifconfig eth0 down': ['network'], 'ifconfig eth0 -arp': ['network'] },
  },
  {
    program: 'route',
    needs: ['network', 'netlink'],
    options: '-n,--numeric -e -v -4 -6',
    reads: ['route -n'],
    asks: { 'route del default': ['network'] },
  },
  {
    program: 'arp',
    needs: ['network', 'netlink'],
    options: '-a -n,--numeric -e -v -i=',
    operands: matching(/^[\d.]+$/),
    reads: ['arp -an'],
    asks: { 'arp -d 10.0.0.1': ['network'] },
  },
  {
    program: 'ethtool',
    needs: ['network', 'netlink'],
    syntax: 'words',
    options: `-i,--driver -S,--statistics -k,--show-features,--show-offload -g,--show-ring -l,--show-channels -c,--show-coalesce
      -a,--show-pause -P,--show-permaddr -T -m,--module-info -x`,
    optionsFirst: true,
    operands: atMost(1, text),
    reads: ['ethtool eth0', 'ethtool -S eth0'],
    asks: { 'ethtool -K eth0 tso off': ['network'] },
  },
  {
    program: 'nmcli',
    needs: ['unixSocket'],
    syntax: 'words',
    options: '-t,--terse -p,--pretty -f,--fields= -g,--get-values= -m,--mode= -c,--colors=',
    reveals: '-s,--show-secrets',
    operands: nothing,
    subcommands: {
      'general g': listedBy('status permissions'),
      'device dev d': listedBy('status show'),
      'connection con conn c': {
        operands: nothing,
        subcommands: { 'show s': { options: '-a,--active', operands: text } },
      },
      'networking radio': { operands: nothing },
    },
    reads: ['nmcli dev status', 'nmcli con show --active'],
    asks: { 'nmcli con down eth0': ['network'], 'nmcli -s con show wifi': ['secret'] },
  },
  {
    program: 'networkctl',
    needs: ['netlink', 'unixSocket'],
    options: '--no-pager --no-legend -a,--all -l,--full -s,--stats -n,--lines=',
    ...listedBy('list status lldp'),
    reads: ['networkctl status eth0'],
  },
  {
    program: 'resolvectl',
    needs: ['unixSocket'],
    options: '--no-pager',
    operands: nothing,
    subcommands: { status: named, statistics: {}, 'dns domain': { operands: atMost(1, text) } },
    reads: ['resolvectl status', 'resolvectl dns eth0'],
    asks: { 'resolvectl dns eth0 1.1.1.1': ['network'], 'resolvectl query example.com': ['network'] },
  },
  {
    program: 'systemd-resolve',
    needs: ['unixSocket'],
    options: '--status --statistics --no-pager',
    reads: ['systemd-resolve --status'],
  },
  {
    program: 'wg',
    needs: ['netlink'],
    operands: nothing,
    subcommands: {
      show: {
        operands: atMost(2, text),
        inspect: ({ operands }) =>
          /^(dump|pr)/.test(operands[1] ?? '') ? refuse(reason('policy.private_keys'), 'secret') : {},
      },
      showconf: { operands: text, secret: reason('policy.shown.private_keys') },
    },
    reads: ['wg', 'wg show wg0 latest-handshakes'],
    asks: { 'wg show all dump': ['secret'], 'wg showconf wg0': ['secret'] },
  },
  {
    program: 'tailscale',
    needs: ['unixSocket'],
    subcommands: { 'status version': { options: '--json' }, ip: { options: '-4 -6' } },
    reads: ['tailscale status'],
  },
  {
    program: 'iw',
    needs: ['netlink'],
    operands: nothing,
    subcommands: {
      list: {},
      dev: {
        operands: atMost(2, text),
        inspect: ({ operands: [name, verb = ''] }) =>
          name === undefined || /^(info|link)$/.test(verb) ? {} : refuse(reason('policy.iw')),
      },
    },
    reads: ['iw dev', 'iw dev wlan0 link'],
    asks: { 'iw dev wlan0 del': ['network'] },
  },
  {
    program: 'ovs-vsctl',
    needs: ['unixSocket'],
    subcommands: { 'show list-br': {}, 'list-ports list-ifaces': { operands: atMost(1, text) } },
    // After `--` comes another command.
    inspect: ({ argv }) => (argv.includes('--') ? refuse(reason('policy.ovs')) : {}),
    reads: ['ovs-vsctl show'],
    asks: { 'ovs-vsctl list-ports -- emer-reset': ['network'] },
  },
  {
    program: 'rfkill',
    onlyConfined: true,
    needs: ['devices'],
    options: '-J,--json -n,--noheadings -r,--raw --output-all',
    ...listedBy('list'),
    reads: ['rfkill list'],
  },
  {
    program: 'ipcalc',
    onlyConfined: true,
    options: '-n -b',
    operands: atMost(2, matching(/^\d+(\.\d+){3}(\/[\d.]+)?$/)),
    reads: ['ipcalc -b 10.0.0.0/24'],
  },
];
