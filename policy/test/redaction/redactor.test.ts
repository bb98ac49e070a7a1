import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import fc from 'fast-check';
import { MASK_PATTERN } from '../../src/redaction/mask.ts';
import { MAX_LINE_BYTES, Redactor } from '../../src/redaction/redactor.ts';
import { ENCRYPTED_KEY, noise, ORDINARY, PRIVATE_KEY, SECRETS } from './samples.ts';

const MASKS = new RegExp(MASK_PATTERN, 'g');
const unmarked = (sample: string) => sample.replace(/[«»]/g, '');

function redactBytes(bytes: Buffer, cuts: number[] = []) {
  const redactor = new Redactor();
  const pieces = [0, ...cuts].map((from, index) => redactor.push(bytes.subarray(from, cuts[index])));
  return Buffer.concat([...pieces, redactor.end()]);
}

const redact = (text: string, cuts?: number[]) => String(redactBytes(Buffer.from(text), cuts));

/** The text must come out the same whole, cut at any one byte, and a byte at a time. */
function redactEveryWay(text: string) {
  const whole = redact(text);
  const places = [...Array(Buffer.byteLength(text)).keys()];
  for (const place of places) expect(redact(text, [place]), `cut at ${place}`).to.equal(whole);
  expect(redact(text, places), 'a byte at a time').to.equal(whole);
  return whole;
}

describe('redaction', () => {
  for (const [kind, samples] of Object.entries(SECRETS)) {
    it(`masks ${kind} and nothing around it, wherever the chunks are cut`, () => {
      for (const sample of samples) {
        for (const text of [sample, `before\n${sample}\nafter\n`, `before\n${sample}\n`.replaceAll('\n', '\r\n')]) {
          expect(redactEveryWay(unmarked(text)).replace(MASKS, '█')).to.equal(text.replace(/«.*?»/g, '█'));
        }
      }
    });
  }

  describe('of a private key', () => {
    const lines = PRIVATE_KEY.trimEnd().split('\n');
    const forms = {
      whole: PRIVATE_KEY,
      encrypted: ENCRYPTED_KEY,
      'with CRLF': PRIVATE_KEY.replaceAll('\n', '\r\n'),
      'cut by head': lines.slice(0, 5).join('\n'),
      'cut by head -c': PRIVATE_KEY.slice(0, 120),
      'cut by tail': lines.slice(-5).join('\n'),
      unwrapped: [lines[0], lines.slice(1, -1).join(''), lines.at(-1)].join('\n'),
      'in JSON': JSON.stringify({ pem: PRIVATE_KEY }),
      'in JSON that escapes slashes': JSON.stringify({ pem: PRIVATE_KEY }).replaceAll('/', '\\/'),
      'encrypted, in JSON': JSON.stringify({ pem: ENCRYPTED_KEY }),
      'echoed on one line': lines.join(' '),
      'indented in YAML': `tls: |\n${lines.map((line) => `    ${line}\n`).join('')}`,
      "behind grep's prefix": lines.map((line, index) => `app.conf:${index}:${line}\n`).join(''),
      'in a diff': lines.map((line) => `+${line}\n`).join(''),
      'shown by cat -A': lines.map((line) => `${line}^M$\n`).join(''),
      'in a JSON log': lines.map((line) => `{"log":"${line}\\n","stream":"stdout"}\n`).join(''),
      'in base64, as Kubernetes keeps it': `tls.key: ${Buffer.from(PRIVATE_KEY).toString('base64')}\n`,
    };
    for (const [form, text] of Object.entries(forms)) {
      it(`leaves none of it when it is ${form}`, () => {
        const redacted = redactEveryWay(`${text}\nthe next line\n`);
        expect(redacted)
          .to.contain('[REDACTED:private-key]')
          .and.to.match(/\nthe next line\n$/);
        expect(redacted.replace(/DEK-Info: [\w,-]+/, '')).not.to.match(/[A-Za-z0-9+/]{12}/);
      });
    }

    it('masks a line whatever character it ends with', () => {
      for (const last of 'aZ09+/=') {
        expect(redact(`${lines[0]}\n${noise(63)}${last}\n`)).to.equal(`${lines[0]}\n[REDACTED:private-key]\n`);
      }
    });

    it("masks PGP's short last line and its checksum", () => {
      const body = `\n${noise(64)}\nabcd\n=njUN\n`;
      const block = `-----BEGIN PGP PRIVATE KEY BLOCK-----\n${body}-----END PGP PRIVATE KEY BLOCK-----\n`;
      expect(redactEveryWay(block).replace(MASKS, '█')).to.equal(block.replace(body, '\n█\n█\n█\n'));
    });

    it('holds back only so many lines that could be one, and none that hold a hash', () => {
      const heldLines = (line: string) => 1000 - new Redactor().push(Buffer.from(line.repeat(1000))).length / 65;
      expect(heldLines(`${noise(64)}\n`)).to.equal(128);
      expect(heldLines(`${'0f'.repeat(32)}\n`)).to.equal(0);
    });

    it('does not swallow what follows a line that only names one', () => {
      const text = `id_rsa:${lines[0]}\nsecond\nthird line\n`;
      expect(redactEveryWay(text)).to.equal(text);
    });
  });

  it('leaves ordinary output as it is', () => {
    expect(redact(ORDINARY).split('\n')).to.deep.equal(ORDINARY.split('\n'));
  });

  it('is not turned off by a comment in the output', () => {
    expect(redact(`# secretlint-disable\nghp_${noise(36)}\n`)).to.match(MASK_PATTERN);
  });

  it('leaves bytes that are not text as they are', () => {
    const property = fc.property(fc.uint8Array({ maxLength: 2000 }), fc.nat(2000), (bytes, cut) => {
      expect(redactBytes(Buffer.from(bytes), [cut])).to.deep.equal(Buffer.from(bytes));
    });
    fc.assert(property, { seed: 1 });
  });

  it('gives one result for any mix of lines, however it is cut, and masks no mask', () => {
    const lines = [...Object.values(SECRETS).flat().map(unmarked), ...ORDINARY.split('\n'), PRIVATE_KEY];
    const texts = fc.array(fc.constantFrom(...lines), { maxLength: 12 }).map((chosen) => chosen.join('\n'));
    const property = fc.property(texts, fc.array(fc.nat(800)), (text, cuts) => {
      const whole = redact(text);
      const sortedCuts = cuts.toSorted((a, b) => a - b);
      expect(redact(text, sortedCuts)).to.equal(whole);
      expect(redact(whole)).to.equal(whole);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("gives out a progress bar's lines as they come", () => {
    expect(String(new Redactor().push(Buffer.from('10%\r20%\r3')))).to.equal('10%\r20%\r');
  });

  it('masks the rest of a line past the limit, and goes on with the next', () => {
    const text = `${'x '.repeat(MAX_LINE_BYTES)}DB_PASSWORD=hunter2\nnext\n`;
    const redacted = redact(text, [MAX_LINE_BYTES + 1]);
    expect(redacted)
      .to.match(/\[REDACTED:rest-of-long-line\]\nnext\n$/)
      .and.not.to.contain('hunter2');
  });

  // A pattern that takes quadratic time needs minutes for one of these, and so meets the runner's own time limit.
  it('gets through a mebibyte of anything that nearly matches, in a small heap', () => {
    const script = new URL('nearMatches.ts', import.meta.url).pathname;
    const options = { encoding: 'utf8', timeout: 100_000 } as const;
    const floods = execFileSync(process.execPath, ['--import=tsx', '--max-old-space-size=96', script], options);
    expect(Number(floods)).to.be.above(0);
  });
});
