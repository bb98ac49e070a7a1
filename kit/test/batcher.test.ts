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
  });

  it('keeps keys apart, and gathers for its delay', async () => {
    const batches: string[][] = [];
    const batcher = new Batcher(async (items: string[]) => void batches.push(items), { delayMs: 1 });
    const early = [batcher.add('a1', 'a'), batcher.add('b1', 'b')];
    await Promise.resolve();
    await Promise.all([...early, batcher.add('a2', 'a')]);
    await batcher.add('a3', 'a');
    expect(batches).to.eql([['a1', 'a2'], ['b1'], ['a3']]);
  });

  it('fails only the batch whose work threw', async () => {
    const work = (items: number[]) => (items.includes(1) ? Promise.reject(new Error('no')) : Promise.resolve(items));
    const batcher = new Batcher<number, number>(work, { maxSize: 2 });
    const results = await Promise.allSettled([1, 2, 3].map((item) => batcher.add(item)));
    expect(results.map(({ status }) => status)).to.eql(['rejected', 'rejected', 'fulfilled']);
  });
});
