import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { expect } from 'chai';
import { redisAddressOf } from '../src/service/redisUrl.ts';
import { connectionOptionsOf } from '../src/service/store/mysqlUrl.ts';

describe('the URL of a store', () => {
  const folder = mkdtempSync(join(tmpdir(), 'store-url-'));
  const [file, ca] = [join(folder, 'ca.pem'), rootCertificates[0]];
  const mysql = (query) => connectionOptionsOf(`mysql://app:secret@db/app?${query.replace('FILE', file)}`);

  before(() => writeFileSync(file, ca));
  after(() => rmSync(folder, { recursive: true }));

  for (const [query, ssl] of Object.entries({
    '': undefined,
    'ssl=false': undefined,
    'ssl=TRUE': { ca: undefined, verifyIdentity: true },
    'ssl-mode=required': { rejectUnauthorized: false },
    'ssl=true&ssl-mode=REQUIRED': { ca: undefined, verifyIdentity: true },
    'ssl-ca=FILE': { ca, verifyIdentity: true },
    'ssl-ca=FILE&ssl-mode=REQUIRED': { ca, verifyIdentity: false },
    'ssl-ca=FILE&ssl-mode=VERIFY_CA': { ca, verifyIdentity: false },
  })) {
    it(`gives MySQL the TLS that "${query}" asks for`, () => expect(mysql(query).ssl).to.eql(ssl));
  }

  for (const [query, message] of Object.entries({
    'sslmode=require': '"sslmode" is unknown',
    'ssl=1': 'ssl must be one of true, false',
    'ssl-mode=PREFERRED': 'ssl-mode must be one of',
    'ssl=false&ssl=true': '"ssl" is given twice',
    'ssl=false&ssl-ca=FILE': 'both ask for TLS and turn it off',
    'ssl-mode=VERIFY_CA': 'needs ssl-ca',
    'ssl-ca=FILE.absent': 'no such file',
    'ssl-ca=package.json': 'PEM certificates',
  })) {
    it(`refuses "${query}"`, () => expect(() => mysql(query)).to.throw(message));
  }

  it('says how to write a password, without quoting it', () => {
    for (const password of ['a#hunter', '12#hunter', '12?hunter', 'a/hunter', '100%hunter']) {
      expect(() => connectionOptionsOf(`mysql://app:${password}@db/app`)).to.throw(/^(?!.*hunter).*%2[35]/);
    }
  });

  it('reads every part of a Redis URL', () => {
    expect(redisAddressOf(`rediss://app:p%23ss@cache:6380/2?family=6&ssl-ca=${file}`)).to.eql({
      host: 'cache',
      port: 6380,
      family: 6,
      username: 'app',
      password: 'p#ss',
      db: 2,
      tls: { ca, servername: 'cache' },
    });
  });

  it('gives no plain link to a Redis URL that asks for TLS', () => {
    expect(() => redisAddressOf('redis://cache?tls=true')).to.throw('"tls" is unknown');
    expect(() => redisAddressOf(`redis://cache?ssl-ca=${file}`)).to.throw('rediss://');
  });
});
