import { expect } from 'chai';
import { Turns } from '../src/door/turns.ts';

describe('turns at the door', () => {
  function burst(turns: Turns, group: string, size: number) {
    const started: number[] = [];
    const ends = Array.from({ length: size }, (_, call) => turns.take(group, () => started.push(call)));
    return { started, ends };
  }

  it("hold back one organization's burst, and let another's call past it", () => {
    const turns = new Turns();
    expect(burst(turns, 'noisy', 100).started).to.have.length(32);
    expect(burst(turns, 'quiet', 1).started).to.have.length(1);
  });

  it('pass to the next in line, once for each call that ends, and skip one that has left', () => {
    const { started, ends } = burst(new Turns(), 'team', 35);
    for (const call of [32, 0, 0]) ends[call]!();
    expect(started.slice(32)).to.deep.equal([33]);
  });

  it('are not kept by calls that wait for a long time', async () => {
    const turns = new Turns();
    burst(turns, 'team', 32);
    let isStarted = false;
    const starting = new Promise((resolve) => turns.take('team', () => resolve((isStarted = true))));
    expect(isStarted).to.equal(false);
    await starting;
  });
});
