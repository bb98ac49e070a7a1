import { randomUUID } from 'node:crypto';
import { eventually } from '@nythronix/e2e/eventually';
import { expect } from 'chai';
import type { Driver } from '../../src/drivers/driver.ts';

/** Stands for a worker. With LAST_WORDS it crashes as a worker does, or exits with CODE; with STUBBORN it ignores SIGTERM. */
export const PROGRAM = `
  const { LAST_WORDS, CODE = 3, STUBBORN, NYX_SERVER } = process.env;
  if (STUBBORN) process.on('SIGTERM', () => {});
  if (LAST_WORDS) console.log(JSON.stringify({ level: 'fatal', msg: LAST_WORDS + ' at ' + NYX_SERVER }));
  if (LAST_WORDS) process.exitCode = Number(CODE);
  else setTimeout(() => {}, 120000);`;

export const TEMPLATE = {
  image: 'nythronix',
  command: ['node', '-e', PROGRAM],
  env: { NYX_SERVER: 'gateway:50051' },
  memoryMib: 256,
};

export function newCopy(overrides = {}) {
  return { workerId: randomUUID(), epoch: 1, configHash: 'c0ffee', ...overrides };
}

/** What every driver must do. `open` gives a new driver for the same installation, as a restarted supervisor has. */
export function driverContract(open: () => Driver | Promise<Driver>) {
  let driver: Driver;
  beforeEach(async () => (driver = await open()));
  afterEach(async () => Promise.all((await driver.list()).map((copy) => driver.remove(copy))));

  it('lists nothing at first', async () => {
    expect(await driver.list()).to.deep.equal([]);
  });

  it('lists what it started, two epochs of one worker apart', async () => {
    const first = newCopy();
    const second = { ...first, epoch: 2, configHash: 'beef' };
    for (const copy of [first, second]) await driver.start({ ...copy, env: {} });
    expect(await driver.list()).to.have.deep.members([first, second]);
    await driver.remove(first);
    expect(await driver.list()).to.deep.equal([second]);
  });

  it('lets the next supervisor adopt and remove a copy', async () => {
    const copy = newCopy();
    await driver.start({ ...copy, env: {} });
    const successor = await open();
    expect(await successor.list()).to.deep.equal([copy]);
    await successor.remove(copy);
    expect(await driver.list()).to.deep.equal([]);
  });

  it('passes settings on untouched, and tells why a copy ended', async () => {
    const words = 'ключ a=b $(HOME) $$ refused';
    await driver.start({ ...newCopy(), env: { LAST_WORDS: words } });
    await eventually(async () => {
      expect((await driver.list())[0].exitReason.text).to.equal(`It exited with code 3: ${words} at gateway:50051`);
    });
  });

  it('tells an orderly stop from a crash, whatever the log holds', async () => {
    await driver.start({ ...newCopy(), env: { LAST_WORDS: 'an old error', CODE: '0' } });
    await eventually(async () => expect((await driver.list())[0].exitReason.key).to.equal('copy.stopped'));
  });

  it('removes a copy that has ended, one that ignores SIGTERM, and one that is already gone', async () => {
    const [ended, stubborn] = [newCopy(), newCopy()];
    await driver.start({ ...stubborn, env: { STUBBORN: '1' } });
    await driver.start({ ...ended, env: { LAST_WORDS: 'bye' } });
    await eventually(async () => (await driver.list()).some((copy) => copy.exitReason));
    for (const copy of [ended, stubborn, stubborn, newCopy()]) await driver.remove(copy);
    expect(await driver.list()).to.deep.equal([]);
  });
}
