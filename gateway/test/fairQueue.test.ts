import { expect } from 'chai';
import { FairQueue } from '../src/door/fairQueue.ts';

describe("the gateway's fair queue", () => {
  function burst(queue: FairQueue, group: string, size: number) {
    const started: number[] = [];
    const ends = Array.from({ length: size }, (_, call) => queue.take(group, () => started.push(call)));
    return { started, ends };
  }

  it("holds back one organization's burst, and lets another's call past it", () => {
    const queue = new FairQueue();
    expect(burst(queue, 'noisy', 100).started).to.have.length(32);
    expect(burst(queue, 'quiet', 1).started).to.have.length(1);
  });

  it('starts the next in line, once for each call that ends, and skips one that has left', () => {
    const { started, ends } = burst(new FairQueue(), 'team', 35);
    for (const call of [32, 0, 0]) ends[call]!();
    expect(started.slice(32)).to.deep.equal([33]);
  });

  it('is not held up by calls that wait for a long time', async () => {
    const queue = new FairQueue();
    burst(queue, 'team', 32);
    let isStarted = false;
    const starting = new Promise((resolve) => queue.take('team', () => resolve((isStarted = true))));
    expect(isStarted).to.equal(false);
    await starting;
  });
});
