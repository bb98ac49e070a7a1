import { list } from '../list.ts';
import { quoted } from '../objection.ts';
import { refuse, type Finding } from '../reads/rule.ts';
import { reason } from '../reasons.ts';

const KEYWORDS = new Set(
  list(`state exclude excl src dst sport dport dev autobound and or not eq ne neq gt lt ge geq le leq all connected
    synchronized bucket big established estab syn-sent syn-recv fin-wait-1 fin-wait-2 time-wait closed close-wait last-ack
    listening listen closing unconnected`),
);
const ADDRESS = /^(\*|[\d.]*|\[[\da-f:.]+\])(\/\d+)?(:[\w*-]+)?$/;
const UNIX_PATH = /^(unix:)?\/[^:]*$/;

/** Proves that a filter of `ss` names no host, which `ss` would look up in DNS. */
export function proveSocketFilter(operands: readonly string[]): Finding {
  const words = operands.join(' ').split(/[\s()=!<>&|]+/);
  const name = words.find(
    (word, index) =>
      !KEYWORDS.has(word.toLowerCase()) && !ADDRESS.test(word) && !UNIX_PATH.test(word) && words[index - 1] !== 'dev',
  );
  return name ? refuse(reason('policy.ss.lookup', { name: quoted(name) }), 'network') : {};
}
