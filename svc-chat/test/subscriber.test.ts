import { LiveUpdate, Message, type SubscribeResponse } from '@nythronix/proto/chat';
import { expect } from 'chai';
import { MAX_QUEUED_BYTES, Subscriber } from '../src/domain/log/subscriber.ts';

describe('a subscriber that does not read', () => {
  for (const sizeBytes of [10, 10_000, 300_000]) {
    it(`holds a bounded queue of ${sizeBytes}-byte entries, and knows where to read on`, () => {
      const subscriber = new Subscriber({ readerId: 'me', cursors: new Map([['c', 0]]), followsNewChannels: false });
      for (let sequence = 1; sequence <= 10_000; sequence++) {
        subscriber.offerMessage({ message: Message.create({ channelId: 'c', sequence }), sizeBytes });
        subscriber.offerLive(LiveUpdate.create({ channelId: 'c' }), sizeBytes);
      }

      const held: SubscribeResponse[] = [];
      for (let next = subscriber.takeResponse(); next; next = subscriber.takeResponse()) held.push(next);
      expect(held.length).to.be.within(1, 1024);
      expect(held.length * sizeBytes).to.be.at.most(MAX_QUEUED_BYTES + sizeBytes);
      const sequences = held.flatMap(({ message }) => message?.sequence ?? []);
      expect(sequences).to.eql(sequences.map((_, index) => index + 1));
      expect(subscriber.takeLagging()).to.eql({ channelId: 'c', after: sequences.length });
    });
  }
});
