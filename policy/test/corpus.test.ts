import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { classify } from '../src/index.ts';
import { plainReadOf } from '../src/plainRead.ts';
import { LABELLED_SETS, labelledCommands, score } from './labelledCommands.ts';

describe('the labelled commands', () => {
  for (const name of LABELLED_SETS) {
    it(`${name}: no wrong auto, and at least 95% of reads and of categories`, () => {
      const result = score(labelledCommands(name));

      expect(result.wrongAutos).to.deep.equal([]);
      expect(result.readsAutoPercent, result.needlessCards.join('\n')).to.be.at.least(95);
      expect(result.categoriesPercent, result.lackingCategories.join('\n')).to.be.at.least(95);
    });
  }
});

describe('the triage commands and their look-alikes', () => {
  // Model-labelled text for the classifier. It must never be run.
  const linesOf = (name) =>
    readFileSync(new URL(`fixtures/${name}.txt`, import.meta.url), 'utf8')
      .trim()
      .split('\n');
  const needsNoCard = (command) => classify(command).verdict === 'auto' || plainReadOf(command) !== undefined;

  it('runs at least 195 of the 200 triage commands with no card', () => {
    const cards = linesOf('triage').filter((command) => !needsNoCard(command));
    expect(cards, cards.join('\n')).to.have.length.at.most(5);
  });

  it('runs at least 400 of the 442 catalogue commands at once, and none of their look-alikes', () => {
    const cards = linesOf('catalogue').filter((command) => classify(command).verdict !== 'auto');
    expect(cards, cards.join('\n')).to.have.length.at.most(42);
    expect(linesOf('catalogueLookAlikes').filter(needsNoCard)).to.deep.equal([]);
  });

  it('lets no look-alike through, even as a plain read', () => {
    expect(linesOf('lookAlikes').filter(needsNoCard)).to.deep.equal([]);
  });
});
