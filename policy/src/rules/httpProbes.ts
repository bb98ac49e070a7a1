import { list } from '../list.ts';
import { quoted } from '../objection.ts';
import { addressOf, bracketed, plainHost } from '../probes/addresses.ts';
import { mapOperands, pinOf } from '../probes/pinWords.ts';
import { authorityOf, type HttpUrl, parseHttpUrl } from '../probes/httpUrl.ts';
import { probeReason } from '../probes/reasons.ts';
import { type Call, type Finding, type ReadRule, refuse, text } from '../reads/rule.ts';

const MAX_URLS = 8;
const NO_FILE = /^(-|\/dev\/null)$/;
/** Headers that carry no credentials, and pick no other method, host or path. */
const PLAIN_HEADER = /^(accept(-encoding|-language)?|content-type|cache-control|x-scope-orgid):[ -~]*$/i;
/** Any other form can name a file. */
const QUERY_FIELD = /^[\w.[\]-]+=/;
/** No start-up file is found there. */
export const NO_HOME = { HOME: '/nonexistent' };

function requests(typed: string[], isCustom: boolean): Finding {
  if (typed.length === 0 || typed.length > MAX_URLS)
    return refuse(probeReason('probe.needs_target', { limit: MAX_URLS }));
  const odd = typed.find((url) => !parseHttpUrl(url));
  if (odd !== undefined) return refuse(probeReason('probe.odd_url', { url: quoted(odd) }));
  return { contacts: parsed(typed).map((url) => ({ host: url.host, url, isCustom })) };
}

function parsed(typed: string[]): HttpUrl[] {
  return typed.flatMap((url) => parseHttpUrl(url) ?? []);
}

function curlUrls(call: Call): string[] {
  return [...call.operands, ...call.values('--url')];
}

function wgetRequest(call: Call): Finding {
  if (!call.has('-O', '--spider')) return refuse(probeReason('probe.wget_saves'), 'filesystem');
  if (call.operands.length !== 1) return refuse(probeReason('probe.needs_target', { limit: 1 }));
  const [url] = parsed(call.operands);
  const needsPin = url?.scheme === 'https' && url.host !== 'localhost' && !addressOf(plainHost(url.host));
  return { ...requests(call.operands, call.has('--header')), ...(needsPin && refuse(probeReason('probe.wget_https'))) };
}

/** GET and HEAD requests that print their answer. */
export const httpProbes: ReadRule[] = [
  {
    program: 'curl',
    needs: (call) =>
      [...call.values('-o'), ...call.values('-D')].includes('/dev/null') ? ['network', 'discardsOutput'] : ['network'],
    options: `-s,--silent -S,--show-error -f,--fail --fail-with-body -i,--include -I,--head -v,--verbose -k,--insecure
      -L,--location -4,--ipv4 -6,--ipv6 -g,--globoff -G,--get -N,--no-buffer -q,--disable -V,--version --compressed
      --no-progress-meter --trace-time --no-keepalive -0,--http1.0 --http1.1 --http2 --http2-prior-knowledge --tlsv1.2 --tlsv1.3
      --tls-max= -m,--max-time= --connect-timeout= --max-filesize= --retry= --retry-delay= --retry-max-time=
      --retry-connrefused --noproxy= --url= --cacert=FILE -X,--request= -o,--output= -D,--dump-header= -w,--write-out=ANY
      -H,--header= -d,--data= --data-urlencode=`,
    values: {
      '-X': /^(GET|HEAD)$/,
      '-o': NO_FILE,
      '-D': NO_FILE,
      '-w': /^(?!@|.*%output)/is,
      '-H': PLAIN_HEADER,
      '-d': QUERY_FIELD,
      '--data-urlencode': QUERY_FIELD,
      '--retry': /^[0-5]$/,
    },
    operands: text,
    inspect(call) {
      const hasData = call.has('-d', '--data-urlencode');
      const found = requests(curlUrls(call), hasData || call.has('-H'));
      return hasData && !call.has('-G') ? { ...found, ...refuse(probeReason('probe.body')) } : found;
    },
    env: NO_HOME,
    pin: (call, pins) => [
      call.argv[0]!,
      // Only as the first word does `-q` keep .curlrc unread.
      ...list('-q --globoff --proto =http,https --proto-default http --max-redirs 0'),
      ...parsed(curlUrls(call)).flatMap(({ host, port }) => {
        const addresses = pins.get(host)?.map(bracketed).join(',');
        const spellings = new Set([host, plainHost(host)]);
        return addresses ? [...spellings].flatMap((name) => ['--resolve', `${name}:${port}:${addresses}`]) : [];
      }),
      ...call.argv.slice(1),
    ],
    reads: ['curl -sS localhost:8080/healthz', "curl -so /dev/null -w '%{http_code}' http://127.0.0.1/"],
    asks: {
      'curl localhost/admin/flush': ['network'],
      'curl -X POST localhost/health': ['network'],
      'curl -o page localhost': ['network', 'filesystem'],
      'curl http://169.254.169.254/': ['secret', 'network'],
    },
  },
  {
    program: 'wget',
    needs: (call) => (call.values('-O').includes('/dev/null') ? ['network', 'discardsOutput'] : ['network']),
    options: `-q,--quiet -nv,--no-verbose -v,--verbose -S,--server-response --spider --no-check-certificate --no-proxy
      --content-on-error -4,--inet4-only -6,--inet6-only -V,--version -O,--output-document= -T,--timeout=
      --connect-timeout= --read-timeout= -t,--tries= --header=`,
    values: { '-O': NO_FILE, '--header': PLAIN_HEADER, '-t': /^[1-5]$/ },
    operands: text,
    inspect: wgetRequest,
    env: NO_HOME,
    pin(call, pins) {
      const url = parsed(call.operands)[0]!;
      const host = bracketed(plainHost(pinOf(call, pins, url.host)));
      const [program, ...words] = mapOperands(call, () => `${url.scheme}://${host}:${url.port}${url.path}${url.query}`);
      const limits = ['--no-config', '--no-proxy', '--no-hsts', '--max-redirect=0', '--tries=1'];
      return [program!, ...limits, `--header=Host: ${authorityOf(url)}`, ...words];
    },
    reads: ['wget -qO- http://localhost:9100/metrics', 'wget --spider -S localhost'],
    asks: { 'wget http://localhost/health': ['network', 'filesystem'] },
  },
];
