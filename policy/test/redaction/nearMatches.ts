// Redacts floods that are hard on regular expressions, and prints the most that was held back at the end of one.
import { Redactor } from '../../src/redaction/redactor.ts';

const BEGIN = '-----BEGIN PRIVATE KEY-----';
const UNITS = [
  ...['a', 'A', '0', ' ', '\\', '\r', '\n', 'a:', 'a.', 'a-', '://', '://a:', 'a:a@tcp(', '"a', 'eyJ', 'eyJaaaaaaaaa.'],
  ...['token', 'token=', 'token="', "token=\\'", 'token: ', 'token ', 'token:a', 'Bearer ', 'mysql ', 'curl -u ', 'sk-'],
  ...['$6$', 'xoxb-', 'ghp_', 'AKIA', 'https://', '_authToken=', 'aws_secret', 'nyxagt_', 'hvs.', 'SG.', 'cookie: '],
  ...[BEGIN, `${BEGIN}\n`, BEGIN.replace('BEGIN', 'END'), `${'A'.repeat(64)}\n`, `${'A'.repeat(1000)}!\n`],
];

let mostHeldBytes = 0;
for (const unit of UNITS) {
  const T = performance.now();
  const flood = Buffer.alloc(2 ** 20, unit);
  const redactor = new Redactor();
  for (let from = 0; from < flood.length; from += 2 ** 16) redactor.push(flood.subarray(from, from + 2 ** 16));
  mostHeldBytes = Math.max(mostHeldBytes, redactor.end().length);
  console.error(JSON.stringify(unit.slice(0,30)), Math.round(performance.now()-T));
}
console.log(mostHeldBytes);
