import { type PhraseMaker, phraseMaker } from '../phrase.ts';

/** What the policy says of probes and patterns. The Russian is in kit/src/common/phrases/probes.ru.ts. */
export const PROBE_REASONS = {
  'probe.unknown_host':
    '{host} is not a known target. Probes run at once on loopback, enrolled machines and targets that an owner has added.',
  'probe.unknown_request':
    'A GET can change things, so {url} needs approval unless an owner adds it as a target. The root and health, status and metrics paths of a known host run at once, with no query or header.',
  'probe.forbidden': '{host} is a link-local or cloud metadata address, which always needs approval.',
  'probe.resolves_to_forbidden':
    '{host} resolves to {address}, a link-local or cloud metadata address, which always needs approval.',
  'probe.odd_host': '{host} is not a plain host name or address.',
  'probe.odd_url': '{url} is not a plain HTTP URL without credentials.',
  'probe.needs_target': 'A probe names from 1 to {limit} {limit|target|targets}.',
  'probe.body': 'Without `-G`, `curl` sends that data as the body of a POST.',
  'probe.wget_saves': '`wget` saves a file, unless it is given `-O -` or `--spider`.',
  'probe.wget_https': '`wget` cannot be held to a checked address over HTTPS. Use `curl`.',
  'probe.ports': '`nc -z` takes one host and up to {limit} {limit|port|ports}.',
  'probe.odd_query': '{word} is not known to be part of a plain DNS query.',
  'probe.entry.malformed':
    'must be a domain, an address, a range such as `10.0.0.0/8`, or a URL with no query or `*`, such as `http://prometheus:9090/api/v1/query`',
  'probe.entry.forbidden': 'is link-local or a cloud metadata service, which no probe may reach',
  'machine.bad_address': '"{address}" is not an IP address, or is link-local or a cloud metadata service.',
  'probe.entry.kind': 'probe target',
  'pattern.malformed':
    'has {word}, which does not fit a pattern. Brackets hold one option, with its value, or one slot',
  'pattern.unknown_slot':
    'has the slot {slot}, which does not exist. Valid ones: {valid}, or a choice such as `<json|yaml>`',
  'pattern.runs_commands': 'has a slot for the program or script to run, which could do anything. Name it',
} as const;

export const probeReason: PhraseMaker<typeof PROBE_REASONS> = phraseMaker(PROBE_REASONS);
