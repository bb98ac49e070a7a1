import { quoted } from '../objection.ts';
import type { Contact } from '../probes/contact.ts';
import { mapOperands, pinOf } from '../probes/pinWords.ts';
import { probeReason } from '../probes/reasons.ts';
import { type Call, type Finding, type ReadRule, refuse, text } from '../reads/rule.ts';
import { NO_HOME } from './httpProbes.ts';

/** BIND's tools open a Unix socket as they start, to test for support, and complain if they can't. */
const BIND_NEEDS: ReadRule['needs'] = ['network', 'unixSocket'];
const MAX_NAMES = 8;
/** Zone transfers are left out. */
const TYPES = 'a|aaaa|any|caa|cname|dnskey|ds|https|mx|naptr|ns|ptr|soa|srv|sshfp|tlsa|txt';
const RECORD_TYPE = new RegExp(`^(${TYPES})$`, 'i');
/** `+trace` and `+nssearch` are left out: they ask servers that the command does not name. */
const DIG_FLAG =
  /^\+((no)?(short|all|answer|authority|additional|question|comments|stats|cmd|tcp|vc|dnssec|search|rec|recurse|multi|multiline|ttlid|ttlunits|identify|cd|cdflag|edns|nsid|yaml)|(time|timeout|tries|retry|bufsize)=\d{1,4})$/;
const NSLOOKUP_OPTION = new RegExp(
  `^-((type|query|querytype|q)=(${TYPES})|(timeout|retry|port)=\\d{1,5}|debug|vc)$`,
  'i',
);

export function queries(names: string[], servers: string[] = []): Finding {
  if (names.length === 0 || names.length > MAX_NAMES)
    return refuse(probeReason('probe.needs_target', { limit: MAX_NAMES }));
  const lookedUp = names.map((host): Contact => ({ host, onlyLooksUp: true }));
  return { contacts: [...lookedUp, ...servers.map((host) => ({ host }))] };
}

function oddQuery(word: string): Finding {
  return refuse(probeReason('probe.odd_query', { word: quoted(word) }));
}

function digQueries(call: Call): Finding {
  const odd = call.operands.find((word) => (word.startsWith('+') ? !DIG_FLAG.test(word) : /^[ai]xfr\b/i.test(word)));
  if (odd) return oddQuery(odd);
  const names = call.operands.filter((word) => !/^([+@]|in$)/i.test(word) && !RECORD_TYPE.test(word));
  const servers = call.operands.filter((word) => word.startsWith('@')).map((word) => word.slice(1));
  return queries([...names, ...call.values('-x')], servers);
}

/** A name, and perhaps the server to ask. */
function oneQuery([name, server, extra]: string[]): Finding {
  return extra === undefined ? queries(name ? [name] : [], server === undefined ? [] : [server]) : oddQuery(extra);
}

function nslookupOperands(call: Call): string[] {
  return call.operands.filter((word) => !NSLOOKUP_OPTION.test(word));
}

/** Questions to DNS about known names. */
export const dnsProbes: ReadRule[] = [
  {
    program: 'dig',
    needs: BIND_NEEDS,
    options: '-4 -6 -r -u -x= -t= -p=',
    values: { '-t': RECORD_TYPE, '-p': /^\d+$/ },
    operands: text,
    inspect: digQueries,
    env: NO_HOME,
    pin: (call, pins) =>
      mapOperands(call, (word) => (word.startsWith('@') ? `@${pinOf(call, pins, word.slice(1))}` : word)),
    reads: ['dig +short localhost A @127.0.0.1', 'dig -x 127.0.0.1'],
    asks: { 'dig example.com @127.0.0.1': ['network'], 'dig localhost axfr': ['network'] },
  },
  {
    program: 'host',
    needs: BIND_NEEDS,
    options: '-4 -6 -v -T -r -t= -W= -R= -p=',
    values: { '-t': RECORD_TYPE },
    operands: text,
    inspect: (call) => oneQuery(call.operands),
    pin: (call, pins) => mapOperands(call, (word, index) => (index === 1 ? pinOf(call, pins, word) : word)),
    reads: ['host -t A localhost'],
    asks: { 'host example.com': ['network'], 'host -l localhost': ['network'] },
  },
  {
    program: 'nslookup',
    syntax: 'free',
    needs: BIND_NEEDS,
    operands: text,
    inspect: (call) => oneQuery(nslookupOperands(call)),
    pin(call, pins) {
      const [, server] = nslookupOperands(call);
      const position = server === undefined ? -1 : call.operands.lastIndexOf(server);
      return mapOperands(call, (word, index) => (index === position ? pinOf(call, pins, word) : word));
    },
    reads: ['nslookup -type=A localhost 127.0.0.1'],
    asks: { nslookup: ['network'], 'nslookup localhost 192.0.2.1': ['network'] },
  },
];
