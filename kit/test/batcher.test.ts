import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { Batcher } from '../src/service/batcher.ts';

describe('a batcher', () => {
  it('starts a lone item at once, and joins those that come meanwhile, up to its size', async () => {
    const batches: number[][] = [];
    const batcher = new Batcher<number, number>(
      async (items) => {
        batches.push(items);
        await nextTurn();
        return items.map((item) => item * 10);
      },
      { maxSize: 2 },
    );
    const first = batcher.add(1);
    await Promise.resolve();
    expect(await Promise.all([first, ...[2, 3, 4].map((item) => batcher.add(item))])).to.eql([10, 20, 30, 40]);
    expect(batches).to.eql([[1], [2, 3], [4]]);
    expect(batcher.isIdle).to.equal(true);
  });

  it('fails only the batch whose work threw', async () => {
    const work = (items: number[]) => (items.includes(1) ? Promise.reject(new Error('no')) : Promise.resolve(items));
    const batcher = new Batcher<number, number>(work, { maxSize: 2 });
    const results = await Promise.allSettled([1, 2, 3].map((item) => batcher.add(item)));
    expect(results.map(({ status }) => status)).to.eql(['rejected', 'rejected', 'fulfilled']);
  });
});
