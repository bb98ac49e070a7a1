import { statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { phrase } from '@nythronix/kit/common/phrase';
import { expect } from 'chai';
import { nameOf } from '../src/drivers/copyNames.ts';
import { ProcessDriver } from '../src/drivers/processDriver.ts';
import { driverContract, newCopy, PROGRAM, TEMPLATE } from './support/driverContract.ts';

describe('the process driver', () => {
  const folder = temporaryFolder();
  const open = () => ProcessDriver.open(folder, [process.execPath, '-e', PROGRAM], TEMPLATE.env);

  driverContract(open);

  for (const platform of ['linux', 'darwin']) {
    it(`on ${platform}, tells its own copy from a program that took the id of a dead one`, async () => {
      const [dead, live] = [newCopy(), newCopy()];
      const driver = await open();
      await driver.start({ ...live, env: {} });
      writeFileSync(join(folder, `${nameOf(dead)}.json`), JSON.stringify({ ...dead, pid: process.pid }));
      const actual = process.platform;
      Object.defineProperty(process, 'platform', { value: platform });
      try {
        expect(await driver.list()).to.have.deep.members([live, { ...dead, exitReason: phrase('copy.exited') }]);
        for (const copy of [dead, live]) await driver.remove(copy);
        expect(await driver.list()).to.deep.equal([]);
      } finally {
        Object.defineProperty(process, 'platform', { value: actual });
      }
    });
  }

  it("sets a running worker's log aside at 20 MiB", async () => {
    const copy = newCopy();
    const log = join(folder, `${copy.workerId}.log`);
    const driver = await open();
    await driver.start({ ...copy, env: {} });
    truncateSync(log, 20 * 2 ** 20);

    expect(await driver.list()).to.deep.equal([copy]);
    expect([log, `${log}.1`].map((path) => statSync(path).size)).to.deep.equal([0, 20 * 2 ** 20]);
  });
});
