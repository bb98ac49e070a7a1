import { Approval, PolicyTuning } from '@nythronix/proto/approval';
import { expect } from 'chai';
import { completePlan } from '../src/domain/completePlan.ts';

const complete = (plan) =>
  completePlan(Approval.create({ targets: [{ runAs: 'nyx-worker' }], ...plan }), PolicyTuning.create());

describe('the user that a card names', () => {
  for (const [plan, user] of [
    [{ command: 'truncate -s 0 /var/log/a' }, 'nyx-worker'],
    [{ command: 'sudo truncate -s 0 /var/log/a' }, 'root'],
    [{ command: 'sudo -u postgres psql -c vacuum' }, 'postgres'],
    [{ command: 'touch a', guard: { check: 'false', rollback: 'sudo rm a' } }, 'root'],
  ]) {
    it(`is ${user} for ${JSON.stringify(plan)}`, () => {
      expect(complete(plan).targets[0].runAs).to.equal(user);
    });
  }

  it("is the agent's own again once an edit drops sudo", () => {
    const edited = { ...complete({ command: 'sudo touch a' }), command: 'touch a' };

    expect(complete(edited).targets[0].runAs).to.equal('nyx-worker');
  });
});
