import { expect } from 'chai';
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
