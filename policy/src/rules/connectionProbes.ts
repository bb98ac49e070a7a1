import { bracketed, plainHost } from '../probes/addresses.ts';
import { mapOperands, mapValues, pinOf } from '../probes/pinWords.ts';
import { probeReason } from '../probes/reasons.ts';
import { atMost, type Call, type Finding, type ReadRule, refuse, text, type Usage } from '../reads/rule.ts';
import { NO_HOME } from './httpProbes.ts';

const MAX_PORTS = 32;
const UP_TO_100 = /^([1-9]\d?|100)$/;
const PLAIN_WORD = /^\w[\w.-]*$/;
const HOST_AND_PORT = /^(\[[\da-f:]+\]|[\w.-]+):\d{1,5}$/i;

/** A usage whose first operand is the host. */
const toHost: Usage = {
  needs: ['network'],
  operands: atMost(1, text),
  inspect: ({ operands: [host] }) =>
    host === undefined ? refuse(probeReason('probe.needs_target', { limit: 1 })) : { contacts: [{ host }] },
  pin: (call, pins) => mapOperands(call, (word, index) => (index === 0 ? pinOf(call, pins, word) : word)),
};

function portChecks({ operands: [host = '', ...ports] }: Call): Finding {
  const sizes = ports.map((port) => {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(port) ?? [];
    return Math.abs(Number(last) - Number(first)) + 1;
  });
  const count = sizes.reduce((sum, size) => sum + size, 0);
  return count > 0 && count <= MAX_PORTS
    ? { contacts: [{ host }] }
    : refuse(probeReason('probe.ports', { limit: MAX_PORTS }));
}

function tlsHosts(call: Call): string[] {
  return [...call.values('-connect'), ...call.operands].map((target) => target.replace(/:\d+$/, ''));
}

/** `openssl s_client`. With no input it shakes hands, prints what it saw, and ends. */
export const tlsClient: Usage = {
  needs: ['network'],
  options: `-connect= -servername= -noservername -showcerts -brief -status -state -prexit -quiet -no_ign_eof -crlf -4 -6
    -tls1 -tls1_1 -tls1_2 -tls1_3 -alpn= -cipher= -ciphersuites= -starttls= -verify= -verify_hostname= -verify_ip=
    -verify_return_error -verify_quiet -CAfile=FILE -CApath=`,
  values: { '-connect': HOST_AND_PORT, '-servername': PLAIN_WORD, '-starttls': PLAIN_WORD, '-alpn': /^[\w.,/]+$/ },
  operands: { kind: 'text', max: 1, pattern: HOST_AND_PORT },
  inspect(call) {
    const hosts = tlsHosts(call);
    return hosts.length === 1
      ? { contacts: [{ host: hosts[0]! }] }
      : refuse(probeReason('probe.needs_target', { limit: 1 }));
  },
  pin(call, pins) {
    const host = tlsHosts(call)[0]!;
    if (!pins.has(host)) return [...call.argv];
    const pinned = (target: string): string => bracketed(pinOf(call, pins, host)) + target.slice(host.length);
    const argv = call.has('-connect') ? mapValues(call, '-connect', pinned) : mapOperands(call, pinned);
    const naming = call.has('-servername', '-noservername') ? [] : ['-servername', plainHost(host)];
    return argv.toSpliced(call.subcommandEnd, 0, ...naming);
  },
};

/** Whether a host or a port answers. */
export const connectionProbes: ReadRule[] = [
  {
    ...toHost,
    program: 'nc ncat netcat',
    options: '-z -v,--verbose -n -4 -6 -w,--wait=',
    values: { '-w': /^\d+s?$/ },
    needsOneOf: '-z',
    operands: text,
    inspect: portChecks,
    reads: ['nc -zv -w 2 localhost 5432', 'nc -z 127.0.0.1 80 443 8080-8090'],
    asks: { 'nc localhost 6379': ['network'], 'nc -z localhost 1-65535': ['network'] },
  },
  {
    ...toHost,
    program: 'ping ping6',
    options: '-c= -w= -W= -i= -s= -t= -M= -n -q -D -O -v -4 -6 -V,--version',
    values: { '-c': UP_TO_100, '-w': UP_TO_100, '-i': /^(0?\.[2-9]\d*|[1-9]\d?(\.\d+)?)$/, '-s': /^\d{1,4}$/ },
    needsOneOf: '-c -w',
    reads: ['ping -c 3 -W 1 127.0.0.1'],
    asks: { 'ping localhost': ['network'], 'ping -f -c 5 localhost': ['network'] },
  },
  {
    ...toHost,
    program: 'traceroute traceroute6',
    options: '-n -4 -6 -I,--icmp -T,--tcp -U,--udp -m,--max-hops= -f,--first= -q,--queries= -w,--wait= -p,--port=',
    reads: ['traceroute -n -m 5 127.0.0.1'],
    asks: { 'traceroute -g 192.0.2.1 localhost': ['network'] },
  },
  { ...toHost, program: 'tracepath', options: '-n -b -4 -6 -m= -p=', reads: ['tracepath -n localhost'] },
  {
    program: 'pg_isready',
    needs: ['network', 'unixSocket'],
    onlyConfined: true,
    options: '-h,--host= -p,--port= -d,--dbname= -U,--username= -t,--timeout= -q,--quiet -V,--version',
    // A database's name can be a connection string, and a host can be a list.
    values: {
      '-d': PLAIN_WORD,
      '-U': PLAIN_WORD,
      '-p': /^\d+$/,
      '-h': /^([\w.:-]+|(\/var)?\/run\/postgresql\/?|\/tmp)$/,
    },
    inspect: (call) => ({ contacts: call.values('-h').flatMap((host) => (host.startsWith('/') ? [] : { host })) }),
    env: NO_HOME,
    pin: (call, pins) => mapValues(call, '-h', (host) => pinOf(call, pins, host)),
    reads: ['pg_isready', 'pg_isready -h localhost -p 5432 -U app'],
    asks: { 'pg_isready -d host=example.com': ['db'], 'pg_isready -h example.com': ['network', 'db'] },
  },
];
