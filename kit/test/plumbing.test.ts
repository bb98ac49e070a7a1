import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { ExecRequest } from '@nythronix/proto/exec';
import { expect } from 'chai';
import fc from 'fast-check';
import { headAndTail } from '../src/common/headAndTail.ts';
import { parseSelector } from '../src/common/labels.ts';
import { maskText } from '../src/common/maskText.ts';
import { servicePrincipal, signPrincipal, verifyPrincipal } from '../src/service/principal.ts';
import { clientSettings, readSettings } from '../src/client/settings.ts';
import { validateRequest } from '../src/service/validateRequest.ts';

describe('a signed principal', () => {
  const principal = { ...servicePrincipal('test', 'ours'), name: 'Дежурный' };
  let signed;
  beforeEach(() => (signed = signPrincipal(principal, 'secret'))); // A signature expires.

  it('travels as ASCII, and arrives whole', () => {
    expect(signed).to.match(/^[!-~]+$/);
    expect(verifyPrincipal(signed, 'secret')).to.deep.equal(principal);
  });

  it('is refused when missing, changed or signed with another secret', () => {
    const [theirs] = signPrincipal({ ...principal, organizationId: 'theirs' }, 'secret').split('.');
    for (const given of [undefined, '', '.', `${theirs}.${signed.split('.')[1]}`, signPrincipal(principal, 'other')]) {
      expect(() => verifyPrincipal(given, 'secret')).to.throw('no valid principal');
    }
  });
});

describe('settings', () => {
  it('are read as people type them, or from a file', () => {
    const file = join(temporaryFolder(), 'server');
    writeFileSync(file, '\uFEFFgateway:1\r\n');
    const env = { NYX_SERVER_FILE: file, NYX_LOG_LEVEL: ' DEBUG ', NYX_PLAINTEXT: 'Yes', NYX_CA: ' ' };
    expect(readSettings(clientSettings, env)).to.include({
      NYX_SERVER: 'gateway:1',
      NYX_LOG_LEVEL: 'debug',
      NYX_PLAINTEXT: true,
      NYX_CA: undefined,
    });
  });

  it('name each one that is wrong', () => {
    expect(() => readSettings(clientSettings, { NYX_PLAINTEXT: 'maybe' })).to.throw(/NYX_SERVER: .*NYX_PLAINTEXT: /);
  });
});

describe("a contract's rules", () => {
  const validate = (fields) => () =>
    validateRequest(
      '.nythronix.exec.v1.ExecRequest',
      ExecRequest.create({ requestId: 'r', machine: 'm', command: 'c', ...fields }),
    );

  it('count bytes, and hold exactly at the edge', () => {
    expect(validate({ command: 'я'.repeat(8192) })).to.not.throw();
    expect(validate({ command: `${'я'.repeat(8192)}x` })).to.throw('command is 16385 bytes; the limit is 16384');
  });

  it('limit a field that states no limit, and refuse a blank required one', () => {
    expect(validate({ machine: 'm'.repeat(257) })).to.throw('the limit is 256');
    expect(validate({ timeoutSecs: 86_401 })).to.throw('timeout_secs');
    expect(validate({ command: ' \n' })).to.throw('command is required');
  });
});

describe('a selector', () => {
  it('ignores case, spaces and stray commas', () => {
    expect(parseSelector(' Role = WEB ,, env=prod,')).to.deep.equal({ role: 'web', env: 'prod' });
  });

  it('is refused where it is ambiguous', () => {
    expect(() => parseSelector('web')).to.throw('not key=value');
    expect(() => parseSelector('role=web,role=db')).to.throw('two values');
  });
});

describe('masking', () => {
  it('reaches nested text and binary output', () => {
    const bytesAround = (text) => Buffer.concat([Buffer.of(0xff), Buffer.from(text), Buffer.of(0)]);
    const masked = maskText({ list: ['a пароль'], output: bytesAround('пароль') }, { text: 'пароль', mask: '$&' });
    expect(masked).to.deep.equal({ list: ['a $&'], output: bytesAround('$&') });
  });
});

describe('head and tail', () => {
  it('fit the limit, and split no character', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'я', '€', '😀'), maxLength: 300, size: 'max' });
    const check = (given, maxBytes) => {
      const kept = headAndTail(given, maxBytes);
      expect(Buffer.byteLength(kept)).to.be.at.most(maxBytes);
      expect(kept).to.not.include('\uFFFD');
    };
    fc.assert(fc.property(text, fc.integer({ min: 64, max: 500 }), check), { seed: 3 });
  });
});
