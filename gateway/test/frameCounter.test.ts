import { expect } from 'chai';
import fc from 'fast-check';
import { FrameCounter } from '../src/door/frameCounter.ts';

describe('the frame counter', () => {
  it('finds the same frames however the bytes are cut', () => {
    const messages = fc.array(fc.uint8Array({ maxLength: 700, size: 'max' }), { maxLength: 6 });
    const property = fc.property(messages, fc.integer({ min: 1, max: 300 }), (bodies, chunkBytes) => {
      const bytes = Buffer.concat(
        bodies.flatMap((body) => [Buffer.from([0, 0, 0, body.length >> 8, body.length & 255]), body]),
      );
      const counter = new FrameCounter();
      for (let offset = 0; offset < bytes.length; offset += chunkBytes)
        counter.add(bytes.subarray(offset, offset + chunkBytes));
      const largestBytes = Math.max(0, ...bodies.map(({ length }) => length));
      expect(counter).to.include({ count: bodies.length, largestBytes, isBetweenFrames: true });
    });
    fc.assert(property, { seed: 1 });
  });
});
