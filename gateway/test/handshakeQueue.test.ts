import { setImmediate as nextPass } from 'node:timers/promises';
import { eventually } from '@nythronix/e2e/eventually';
import { expect } from 'chai';
import { HandshakeQueue } from '../src/door/handshakeQueue.ts';

describe('handshakes at the door', () => {
  function crowd(agesMs: number[]) {
    const queue = new HandshakeQueue();
    const begun: number[] = [];
    const dropped: number[] = [];
    agesMs.forEach((ageMs, caller) =>
      queue.add(
        { peer: `${caller}`, begin: () => begun.push(caller), drop: () => dropped.push(caller) },
        performance.now() - ageMs,
      ),
    );
    return { queue, begun, dropped };
  }

  it('begin a few at a time, the newest first, until none waits', async () => {
    const { begun } = crowd([0, 0, 0, 0, 0, 0]);
    await nextPass();
    expect(begun).to.deep.equal([5, 4, 3, 2]);
    await nextPass();
    expect(begun).to.deep.equal([5, 4, 3, 2, 1, 0]);
  });

  it('wait while 256 are unanswered, and begin again as one is answered or its turn runs out', async () => {
    const { queue, begun } = crowd(Array(300).fill(0));
    for (let pass = 0; pass < 100; pass++) await nextPass();
    expect(begun).to.have.length(256);
    queue.endTurn('299');
    queue.endTurn('299');
    await nextPass();
    expect(begun).to.have.length(257);
    await eventually(() => begun.length === 300);
  });

  it('are not spent on a caller that is about to give up', async () => {
    const { begun, dropped } = crowd([21_000, 1000]);
    await nextPass();
    expect({ begun, dropped }).to.deep.equal({ begun: [1], dropped: [0] });
  });
});
