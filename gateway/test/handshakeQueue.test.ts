import { setImmediate as nextPass } from 'node:timers/promises';
import { expect } from 'chai';
import { HandshakeQueue } from '../src/door/handshakeQueue.ts';

describe('handshakes at the door', () => {
  function crowd(agesMs: number[]) {
    const queue = new HandshakeQueue();
    const begun: number[] = [];
    const dropped: number[] = [];
    agesMs.forEach((ageMs, caller) =>
      queue.add({ begin: () => begun.push(caller), drop: () => dropped.push(caller) }, Date.now() - ageMs),
    );
    return { begun, dropped };
  }

  it('begin a few at a time, the newest first, until none waits', async () => {
    const { begun } = crowd([0, 0, 0, 0, 0, 0]);
    await nextPass();
    expect(begun).to.deep.equal([5, 4, 3, 2]);
    await nextPass();
    expect(begun).to.deep.equal([5, 4, 3, 2, 1, 0]);
  });

  it('are not spent on a caller that is about to give up', async () => {
    const { begun, dropped } = crowd([21_000, 1000]);
    await nextPass();
    expect({ begun, dropped }).to.deep.equal({ begun: [1], dropped: [0] });
  });
});
