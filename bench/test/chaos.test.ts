import { expect } from 'chai';
import { ChaosRun } from '../src/chaos/ChaosRun.ts';
import { restartStopped, SABOTAGES } from '../src/chaos/sabotage.ts';
import { buildWorld } from '../src/chaos/world.ts';

describe('a short chaos run', function () {
  this.timeout(400_000);

  it('breaks no invariant, and its checker sees a broken single use and a broken outbox', async () => {
    const world = await buildWorld();
    // npm run chaos holds recovery to 30 s. A test must not depend on the machine's speed.
    const options = { seed: 1, recoveryMs: 120_000, report: () => {} };
    const run = new ChaosRun(world, options);
    await run.inflict(10);
    const { violations, stored } = await run.finish();
    expect(violations).to.deep.equal([]);
    expect(stored.ledger.length).to.be.above(3);
    expect(stored.notes.length).to.be.above(2);

    for (const sabotage of Object.values(SABOTAGES)) await sabotage(world);
    const broken = new ChaosRun(world, options);
    await broken.recover();
    await restartStopped(world);
    const found = (await broken.finish(0)).violations.join('\n');
    expect(found).to.match(/^once: job-\w+ ran 2 times/m);
    expect(found).to.match(/^audit: job-\w+ ran \d times, with 0 events/m);
  });
});
