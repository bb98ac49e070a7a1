import { closeSync, existsSync, openSync, writeFileSync } from 'node:fs';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';
import { Libc } from '../src/system/libc.ts';
import { NativeLauncher } from '../src/system/nativeLauncher.ts';
import { PortableLauncher } from '../src/system/portableLauncher.ts';
import { Runner } from '../src/system/runner.ts';
import { createSpawnWith } from '../src/system/spawnWith.ts';

const account = { name: 'someone', home: '/', cwd: '/', groups: [] };

for (const [name, launcher] of Object.entries({
  'through the C library': () => new NativeLauncher(new Libc(), account),
  'through Node': () => new PortableLauncher(account),
})) {
  describe(`programs that start ${name}`, () => {
    let runner;
    before(() => (runner = new Runner(account, launcher())));
    async function run(...programs) {
      const printed = { stdout: '', stderr: '' };
      const sink = (stream) => ({ write: (bytes) => (printed[stream] += Buffer.from(bytes)) });
      const output = { stdout: sink('stdout'), stderr: sink('stderr') };
      const exitCode = await runner.runPipeline(programs, output, AbortSignal.timeout(60_000));
      return { exitCode, ...printed };
    }

    it('are handed descriptors, bytes and the output of other programs', async () => {
      const path = `${temporaryFolder()}/file`;
      writeFileSync(path, 'one\n');
      const fd = openSync(path, 'r');
      const inputs = [fd, ...Array(100).fill(Buffer.from('two\n')), { argv: ['echo', 'three'] }];
      const argv = ['cat', ...inputs.map((_, index) => `/dev/fd/${3 + index}`)];
      expect(await run({ argv, inputs }, { argv: ['uniq'] })).to.deep.equal({
        exitCode: 0,
        stdout: 'one\ntwo\nthree\n',
        stderr: '',
      });
      closeSync(fd);
    });

    it('print through a filter, and end quietly when the next stage does', async () => {
      const filter = { push: (bytes) => Buffer.from(String(bytes).toUpperCase()), end: () => Buffer.from('end') };
      expect(await run({ argv: ['yes'], filter }, { argv: ['head', '-n2'] })).to.include({
        stdout: 'Y\nY\n',
        stderr: '',
      });
      expect((await run({ argv: ['head', '-c3000000', '/dev/zero'], filter }, { argv: ['wc', '-c'] })).stdout).to.equal(
        '3000003\n',
      );
    });

    it("inherit none of the agent's descriptors, and no ignored or blocked signal", async () => {
      expect((await run({ argv: ['ls', '/proc/self/fd'] })).stdout).to.equal('0\n1\n2\n3\n');
      const { stdout } = await run({ argv: ['grep', '-E', 'Sig(Blk|Ign)', '/proc/self/status'] });
      expect(stdout).to.match(/^SigBlk:\s+0+\nSigIgn:\s+\w+0{7}\n$/);
    });
  });
}

describe('a program whose set-up fails', () => {
  it('does not run, even if later steps work', () => {
    const path = `${temporaryFolder()}/made`;
    const spawnWith = createSpawnWith(new Libc());
    const start = () =>
      spawnWith('/bin/sh', ['sh', '-c', `: > ${path}`], [], { optional: [], required: [['chdir', path], ['getpid']] });
    expect(start).to.throw('its set-up failed: ENOENT');
    expect(existsSync(path)).to.equal(false);
  });
});
