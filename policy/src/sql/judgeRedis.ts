import { list } from '../list.ts';
import { type Objection, objection, quoted } from '../objection.ts';
import { reason } from '../reasons.ts';
import { mayMatchSecretSetting } from './settings.ts';

const STATUS = list(`ping info dbsize role time lastsave client:list client:info slowlog:get slowlog:len latency:latest
  latency:history latency:doctor latency:histogram memory:stats memory:doctor memory:usage memory:malloc-stats cluster:info
  cluster:nodes cluster:slots cluster:shards cluster:myid sentinel:masters sentinel:master sentinel:replicas sentinel:slaves
  sentinel:sentinels sentinel:ckquorum sentinel:get-master-addr-by-name module:list command:count acl:whoami pubsub:numpat pubsub:channels
  pubsub:numsub config:get type ttl pttl exists strlen llen scard zcard hlen xlen xinfo:groups xinfo:consumers
  object:encoding object:idletime object:freq`);
const SHOWS_DATA =
  list(`get mget getrange hget hmget hgetall hkeys hvals hscan lrange lindex smembers sscan zrange zrevrange
  zrangebyscore zscan xrange xrevrange xinfo:stream dump keys scan randomkey monitor`);
const SHOWS_CREDENTIALS = ['acl:list', 'acl:getuser'];

/** The objections to a command of Redis, given as its words. */
export function judgeRedis(words: readonly string[]): Objection[] {
  const [first = '', second = ''] = words.map((word) => word.toLowerCase());
  const isIn = (names: string[]): boolean =>
    !first.includes(':') && (names.includes(first) || names.includes(`${first}:${second}`));
  const command = quoted(words.slice(0, 2).join(' '));
  const showsSecret =
    first === 'config' && second === 'get' && words.slice(2).some((pattern) => mayMatchSecretSetting('redis', pattern));
  if (showsSecret || isIn(SHOWS_CREDENTIALS)) {
    return [objection(reason('sql.secret', { name: quoted(words.join(' ')) }), 'secret', 'db')];
  }
  // Another kind of server on that port could take a line of its own for a command.
  if (isIn(STATUS) && words.every((word) => /^[!-~]+$/.test(word))) return [];
  return [objection(reason(isIn(SHOWS_DATA) ? 'sql.redis.values' : 'sql.redis.unknown', { command }), 'db')];
}
