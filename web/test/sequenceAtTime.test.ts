import { Message } from '@nythronix/proto/chat';
import { expect } from 'chai';
import { sequenceAtTime } from '../src/chat/sequenceAtTime.ts';

describe('a link into a channel by time', () => {
  // The worker's answer was logged before the news of the command that it speaks of.
  const log = [{ author: { id: 'schedule' } }, { approval: { id: 'card' } }, {}, { execution: { id: 'run' } }, {}].map(
    (message, index) => Message.create({ ...message, sequence: index + 1, time: new Date(1000 * (index + 1)) }),
  );
  const list = async ({ pageSize, afterSequence }: { pageSize: number; afterSequence?: number }) => ({
    messages: afterSequence === undefined ? log.slice(-pageSize) : log.slice(afterSequence, afterSequence + pageSize),
    nextPageToken: '',
  });

  it('leads to the message about its subject, before or after that time', async () => {
    expect(await sequenceAtTime(list, 2500, 'run')).to.equal(4);
    expect(await sequenceAtTime(list, 2500, 'card')).to.equal(2);
  });

  it("leads to a schedule's own message, which came just before its event", async () => {
    expect(await sequenceAtTime(list, 1005, 'schedule')).to.equal(1);
  });

  it('otherwise leads to the first message since that time, or to the last', async () => {
    expect(await sequenceAtTime(list, 2500, 'unknown')).to.equal(3);
    expect(await sequenceAtTime(list, 2500, '')).to.equal(3);
    expect(await sequenceAtTime(list, 9000, '')).to.equal(5);
  });
});
