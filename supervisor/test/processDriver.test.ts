import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';
import { nameOf } from '../src/drivers/copyNames.ts';
import { ProcessDriver } from '../src/drivers/processDriver.ts';
import { driverContract, newCopy, PROGRAM, TEMPLATE } from './support/driverContract.ts';

describe('the process driver', () => {
  const folder = temporaryFolder();
  const open = () => ProcessDriver.open(folder, [process.execPath, '-e', PROGRAM], TEMPLATE.env);

  driverContract(open);

  it('leaves alone a program that took the id of a dead copy', async () => {
    const copy = newCopy();
    writeFileSync(join(folder, `${nameOf(copy)}.json`), JSON.stringify({ ...copy, pid: process.pid }));
    const driver = await open();
    expect(await driver.list()).to.deep.equal([{ ...copy, exitReason: 'It exited' }]);
    await driver.remove(copy);
    expect(await driver.list()).to.deep.equal([]);
  });
});
