import { Execution } from '@nythronix/proto/exec';
import { expect } from 'chai';
import fc from 'fast-check';
import { splitRunText } from '../src/domain/channelRuns.ts';
import { OutputQueue } from '../src/domain/executions/outputQueue.ts';
import { shortened } from '../src/domain/executions/records.ts';

describe('what follows /run', () => {
  for (const [typed, target, command] of [
    ['df -h', '', 'df -h'],
    ['@web-1   df -h', 'web-1', 'df -h'],
    ['@web-1: df -h', 'web-1', 'df -h'],
    ['@web-1\nls\nuptime', 'web-1', 'ls\nuptime'],
    ['@role=web, env=prod uptime', 'role=web, env=prod', 'uptime'],
    ['@role=web LANG=C date', 'role=web', 'LANG=C date'],
    ['@* `uptime`', '*', 'uptime'],
    ['@db ```bash\nls\n```', 'db', 'ls'],
    ['`a` && `b`', '', '`a` && `b`'],
    ['systemctl status getty@tty1', '', 'systemctl status getty@tty1'],
  ]) {
    it(`reads ${JSON.stringify(typed)}`, () => expect(splitRunText(typed!)).to.eql({ target, command }));
  }
});

describe('live output', () => {
  it('is a prefix of the stream, whatever is repeated, lost or late', () => {
    const stream = Buffer.from(Array.from({ length: 200 }, (_, index) => index));
    const pieces = fc.array(fc.record({ offset: fc.nat(60), length: fc.nat(60), isStderr: fc.boolean() }), {
      maxLength: 40,
    });
    const property = fc.property(pieces, (given) => {
      const queue = new OutputQueue();
      for (const { offset, length, isStderr } of given) {
        const part = queue.unseenPartOf({
          executionId: '',
          isStderr,
          offset,
          data: stream.subarray(offset, offset + length),
        });
        if (part) queue.add(part);
      }
      const chunks = queue.clear();
      for (const isStderr of [false, true]) {
        const shown = Buffer.concat(chunks.filter((chunk) => chunk.isStderr === isStderr).map(({ data }) => data));
        expect(shown).to.eql(stream.subarray(0, shown.length));
      }
    });
    fc.assert(property, { seed: 5 });
  });

  it('stays small for a reader that takes nothing, however finely it comes', () => {
    const queue = new OutputQueue();
    for (let offset = 0; offset < 5000; offset++) {
      for (const isStderr of [false, true]) queue.add({ executionId: '', isStderr, offset, data: Buffer.from('x') });
    }
    const chunks = queue.clear();
    expect(chunks.length).to.be.at.most(256);
    expect(Buffer.concat(chunks.map(({ data }) => data))).to.have.length(10_000);
  });
});

describe('a shortened output', () => {
  it('keeps a short stderr whole, and splits no character', () => {
    const outcome = { stdout: Buffer.from('€'.repeat(100)), stderr: Buffer.from('oops') };
    const { stdout, stderr, truncated } = shortened(Execution.create({ outcome }), 20).outcome!;
    expect([String(stdout), String(stderr), truncated]).to.eql(['€€€€€', 'oops', true]);
  });
});
