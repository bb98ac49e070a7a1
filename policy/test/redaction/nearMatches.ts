// Redacts floods that are hard on regular expressions, and prints how many it got through.
import { Redactor } from '../../src/redaction/redactor.ts';

const BEGIN = '-----BEGIN PRIVATE KEY-----';
const UNITS = [
  'a|A|0| |\\|\r|\n|a:|a.|a-|://|://a:|a:a@tcp(|"a|eyJ|eyJaaaaaaaaa.',
  `token|token=|token="|token=\\'|token: |token |token:a|Bearer |mysql |curl -u |sk-`,
  '$6$|xoxb-|ghp_|AKIA|https://|_authToken=|aws_secret|nyxagt_|hvs.|SG.|cookie: ',
  `${BEGIN}|${BEGIN}\n|${BEGIN.replace('BEGIN', 'END')}|${'Aa'.repeat(32)}\n|${'A'.repeat(1000)}!\n`,
].flatMap((units) => units.split('|'));

for (const unit of UNITS) {
  const flood = Buffer.alloc(2 ** 20, unit);
  const redactor = new Redactor();
  for (let from = 0; from < flood.length; from += 2 ** 16) redactor.push(flood.subarray(from, from + 2 ** 16));
  redactor.end();
}
console.log(UNITS.length);
