import { expect } from 'chai';
import { table } from '../src/display/text.ts';

describe('a table', () => {
  it('cuts a long cell, but never a problem, whose advice comes last', () => {
    const long = `${'word '.repeat(30)}Add one.`;
    expect(table([long], { text: (row) => row })).to.match(/…$/);
    expect(table([long], { problem: (row) => row })).to.equal(`PROBLEM\n${long}`);
  });
});
