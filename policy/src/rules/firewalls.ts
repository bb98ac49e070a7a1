import { atMost, matching, text, type ReadRule } from '../reads/rule.ts';

// nft joins its words and parses them again, so a `;` or a line break in one would start another command.
const nftWords = matching(/^[\w ./-]+$/);

/** Packet filters, and what bans and balances through them. */
export const firewalls: ReadRule[] = [
  {
    program: 'iptables ip6tables iptables-nft ip6tables-nft iptables-legacy ip6tables-legacy',
    needs: ['netlink', 'network', 'firewall'],
    options:
      '-L,--list -S,--list-rules -t,--table= -n,--numeric -v,--verbose -x,--exact --line-numbers,--line-number,--line -w,--wait -V,--version',
    runs: '-M,--modprobe=',
    needsOneOf: '-L -S -V',
    operands: atMost(3, text),
    reads: ['iptables -t nat -nvL DOCKER --line-numbers', 'ip6tables -S'],
    asks: { 'iptables -F': ['network'], 'iptables -L -Z': ['network'] },
  },
  {
    program: 'iptables-save ip6tables-save iptables-nft-save iptables-legacy-save',
    needs: ['netlink', 'network', 'firewall'],
    options: '-c,--counters -t,--table=',
    writes: '-f,--file=',
    runs: '-M,--modprobe=',
    reads: ['iptables-save -t nat'],
    asks: { 'iptables-save -f /etc/rules': ['network', 'filesystem'] },
  },
  {
    program: 'nft',
    needs: ['netlink', 'firewall'],
    options: '-a,--handle -n,--numeric -j,--json -s,--stateless -t,--terse -y',
    subcommands: { list: { operands: nftWords } },
    reads: ['nft -a list ruleset', 'nft list chain inet filter input'],
    asks: { 'nft flush ruleset': ['network'], "nft list ruleset ';' flush ruleset": ['network'] },
  },
  {
    program: 'ufw',
    subcommands: {
      status: { operands: matching(/^(verbose|numbered)$/) },
      show: { operands: atMost(1, text) },
      version: {},
      app: { subcommands: { 'list info': { operands: atMost(1, text) } } },
    },
    reads: ['ufw status numbered', 'ufw app list'],
    asks: { 'ufw allow 22': ['network'] },
  },
  {
    program: 'firewall-cmd',
    needs: ['unixSocket'],
    options: `--state --permanent --zone= --list-all --list-all-zones --list-services --list-ports --list-rich-rules --list-sources
      --list-interfaces --list-forward-ports --list-protocols --list-icmp-blocks --get-zones --get-active-zones
      --get-default-zone --get-services --get-ipsets --get-log-denied --get-zone-of-interface= --info-zone= --info-service=
      --info-ipset= --query-port= --query-service= --query-masquerade --query-panic --direct --get-all-rules --version
      --list-all-policies --get-policies --get-active-policies --info-policy= --list-source-ports --ipset= --get-entries`,
    reads: ['firewall-cmd --zone=public --list-all'],
    asks: { 'firewall-cmd --list-all --add-port=22/tcp': ['network'] },
  },
  {
    program: 'ipset',
    needs: ['netlink', 'firewall'],
    syntax: 'words',
    options: '-n,-name -t,-terse',
    writes: '-f,-file=',
    subcommands: {
      'list save': { operands: atMost(1, text) },
      test: { operands: atMost(2, matching(/^([\w-]+|[\d./]+)$/)) },
    },
    reads: ['ipset list -n'],
    asks: { 'ipset flush': ['network'], 'ipset test bans example.com': ['network'] },
  },
  {
    program: 'conntrack',
    needs: ['netlink', 'firewall'],
    options:
      '-L,--dump -C,--count -S,--stats -p,--proto= -s,--src= -d,--dst= --sport= --dport= --state= -o,--output= -f=',
    needsOneOf: '-L -C -S',
    reads: ['conntrack -L -p tcp --dport 443'],
    asks: { 'conntrack -L -z': ['network'] },
  },
  {
    program: 'ipvsadm',
    needs: ['netlink', 'network', 'firewall'],
    options: '-L,-l,--list -n,--numeric -c --stats --rate',
    reads: ['ipvsadm -Ln'],
    asks: { 'ipvsadm -C': ['network'] },
  },
  {
    program: 'fail2ban-client',
    needs: ['unixSocket'],
    subcommands: { 'status banned ping version': { operands: atMost(1, text) }, get: { operands: atMost(2, text) } },
    reads: ['fail2ban-client status sshd'],
    asks: { 'fail2ban-client set sshd unbanip 10.0.0.1': ['network'] },
  },
];
