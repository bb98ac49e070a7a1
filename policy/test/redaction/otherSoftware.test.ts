import { expect } from 'chai';
import { redact } from '../../src/redaction/redactor.ts';
import { COMMAND_LINES, CONFIGS, PLAIN } from './otherSoftware.ts';

describe("redaction of software beyond Debian's default files", () => {
  it('misses only the passwords that nothing but their column gives away', () => {
    const missed = [...CONFIGS, ...COMMAND_LINES].filter((text) =>
      redact(`${text.replaceAll('§', 'Tr0ub4dor3x')}\n`).includes('Tr0ub'),
    );
    expect(missed).to.deep.equal(['check_command check_mysql!monitor!§', 'db:5432:shop:shop:§']);
  });

  it('leaves what only looks alike', () => {
    expect(PLAIN.map(redact)).to.deep.equal(PLAIN);
  });
});
