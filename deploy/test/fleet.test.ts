import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@nythronix/e2e/eventually';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { expect } from 'chai';
import { processIdentity } from '../setup/processIdentity.mjs';
import { Fleet } from '../src/processes/Fleet.ts';
import { LogFile } from '../src/processes/LogFile.ts';

const isRunning = (pid) => processIdentity(pid) !== undefined;
const childrenOf = (managed) => [...managed.logs().matchAll(/child (\d+)/g)].map(([, pid]) => Number(pid));
const WITH_CHILD = 'sleep 600 & echo "child $!"; echo ready; wait';

function shell(name, script, options = {}) {
  return {
    name,
    command: 'sh',
    args: ['-c', script],
    env: { PATH: process.env.PATH },
    readyLine: /^ready/,
    ...options,
  };
}

describe('a fleet of processes', () => {
  let folder, fleet, restarts;

  beforeEach(() => {
    folder = temporaryFolder();
    restarts = [];
    fleet = new Fleet({
      logFolder: folder,
      recordFolder: join(folder, 'run'),
      onRestart: (line) => restarts.push(line),
    });
  });
  afterEach(() => fleet.stop());

  it('quotes the last lines of a process that ends before it is ready', async () => {
    const error = await fleet.start([shell('broken', 'echo "no such table" >&2; exit 3')]).catch((failure) => failure);

    expect(error.message).to.contain('broken exited with code 3').and.contain('no such table');
  });

  it('starts a crashed process again, and ends what the crashed run left', async () => {
    await fleet.start([shell('service', WITH_CHILD)]);
    const service = fleet.get('service');

    service.signal('SIGKILL');

    await eventually(() => expect(childrenOf(service).map(isRunning)).to.deep.equal([false, true]));
    expect(restarts[0]).to.contain('service was ended by SIGKILL');
  });

  it("leaves a supervisor's children through its crash, and ends them when it stops for good", async () => {
    await fleet.start([shell('supervisor', WITH_CHILD, { keepsChildren: true })]);
    const supervisor = fleet.get('supervisor');

    supervisor.signal('SIGKILL');
    await eventually(() => expect(childrenOf(supervisor).map(isRunning)).to.deep.equal([true, true]));
    await fleet.stop();

    await eventually(() => expect(childrenOf(supervisor).map(isRunning)).to.deep.equal([false, false]));
  });

  it('kills a process that ignores the request to stop', async () => {
    await fleet.start([shell('deaf', 'trap "" TERM; echo ready; exec sleep 600', { stopGraceMs: 100 })]);
    const { pid } = fleet.get('deaf');

    await fleet.stop();

    expect(isRunning(pid)).to.equal(false);
  });

  it('stops later stages first', async () => {
    const order = join(folder, 'order');
    const noting = (name) => shell(name, `trap 'echo ${name} >> ${order}; exit' TERM; ${WITH_CHILD}`);
    await fleet.start([noting('database')]);
    await fleet.start([noting('service')]);

    await fleet.stop();

    expect(readFileSync(order, 'utf8')).to.equal('service\ndatabase\n');
  });
});

describe('a log file', () => {
  it('keeps the latest lines in two files of bounded size', () => {
    const path = join(temporaryFolder(), 'service.log');
    const log = new LogFile(path, 8);

    for (const line of ['one', 'two', 'six', 'ten', 'end']) log.write(line);
    log.close();

    expect([readFileSync(`${path}.1`, 'utf8'), readFileSync(path, 'utf8')]).to.deep.equal(['six\nten\n', 'end\n']);
  });
});
