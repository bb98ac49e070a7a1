import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand } from '@nythronix/e2e/runCommand';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';
import { tryLock } from '../setup/lock.mjs';

const LOCK_MODULE = new URL('../setup/lock.mjs', import.meta.url).href;

function runWithLock(script, ...args) {
  const source = `import * as fs from 'node:fs'; import { tryLock, withLock } from '${LOCK_MODULE}'; ${script}`;
  return runCommand(process.execPath, ['--input-type=module', '-e', source, ...args]);
}

describe('a lock between processes', () => {
  it('names its holder until it is released', () => {
    const path = join(temporaryFolder(), 'lock');
    const lock = tryLock(path);

    expect(tryLock(path)).to.deep.equal({ holderPid: process.pid });
    lock.release();
    expect(tryLock(path)).to.have.property('release');
  });

  it('is free when its holder is gone and another process has that id', () => {
    const path = join(temporaryFolder(), 'lock');
    mkdirSync(path);
    writeFileSync(join(path, `${process.pid}-1`), '');

    expect(tryLock(path)).to.have.property('release');
  });

  it('goes to one process at a time, when several find that its holder was killed', async () => {
    const folder = temporaryFolder();
    const [path, counter] = [join(folder, 'lock'), join(folder, 'counter')];
    writeFileSync(counter, '0');
    await runWithLock(`tryLock(process.argv[1]); process.kill(process.pid, 'SIGKILL');`, path);

    const increment = `await withLock(process.argv[1], async () => {
      const count = Number(fs.readFileSync(process.argv[2], 'utf8'));
      await new Promise((resolve) => setTimeout(resolve, 100));
      fs.writeFileSync(process.argv[2], String(count + 1));
    });`;
    await Promise.all(Array.from({ length: 5 }, () => runWithLock(increment, path, counter)));

    expect(readFileSync(counter, 'utf8')).to.equal('5');
  });
});
