import { spawnSync } from 'node:child_process';
import { expect } from 'chai';
import fc from 'fast-check';
import { optionsOf, outlineOf } from '../src/reads/outline.ts';
import { redact } from '../src/redaction/redactor.ts';

const REAL = ['a1 b22 xyz', 'xyzxyz', 'x.z (a1|b)', '', 'a1 password=Tr0ub4dor3 xyz', '{"pwd": 123456} b22'].join('\n');
const PARTS = String.raw`xyz a1 b22 Tr0 RED word = " . * + ? | ( ) \( \) \| \+ {2} \{0,1\} [0-9] [^T] [x] \] \. \w \b ^ $`;

function linesMatching(options: string[], input: string) {
  const { stdout } = spawnSync('grep', ['-n', ...options], { input, encoding: 'utf8' });
  return stdout.match(/^\d+/gm) ?? [];
}

describe("a pattern's outline", () => {
  it('finds, in real text, every line that grep finds in masked text', () => {
    const patterns = fc.array(fc.constantFrom(...PARTS.split(' ')), { minLength: 1, maxLength: 5 });
    const dialects = fc.constantFrom(['basic', '-G'] as const, ['extended', '-E'] as const, ['perl', '-P'] as const);
    const holds = fc.property(patterns, dialects, (parts, [dialect, option]) => {
      const outline = outlineOf([parts.join('')], dialect, false);
      // A lone word may lie in a mask, by design.
      fc.pre(outline !== undefined && outline.alternatives.join() !== 'word');
      expect(linesMatching(['-E', ...optionsOf(outline)], REAL)).to.include.members(
        linesMatching([option, '-e', parts.join('')], redact(REAL)),
      );
    });
    fc.assert(holds, { seed: 1, numRuns: 200 });
  });

  it('keeps enough of everyday patterns to drop most lines', () => {
    const outlines = ['(GET|POST) /api.* 5[0-9]{2} ', '10.0.0.1', '^WARN', 'password'].map((pattern) =>
      optionsOf(outlineOf([pattern], 'extended', false)!).filter((word) => word !== '-e'),
    );
    expect(outlines).to.deep.equal([
      ['GET /api.* 5[0-9][0-9] ', 'POST /api.* 5[0-9][0-9] '],
      ['10.0.0.1'],
      ['WARN'],
      ['password'],
    ]);
  });
});
