import { randomUUID } from 'node:crypto';
import { startMesh } from '@nythronix/e2e/mesh';
import { rejectionOf } from '@nythronix/e2e/rejectionOf';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { Plan } from '@nythronix/proto/approval';
import { expect } from 'chai';
import { Desk, linesIn } from './support/Desk.ts';

describe('a card that svc-exec posted and failed to record', () => {
  let mesh, desk, colleague;

  before(async () => {
    mesh = await startMesh({ without: ['supervisor'] });
    const organization = await mesh.newOrganization();
    [desk, colleague] = [new Desk(organization), new Desk(organization, await organization.invite())];
    await organization.addMachine({ name: 'one' });
  });

  const pending = async () => (await desk.approvals.listApprovals({ state: 'APPROVAL_STATE_PENDING' })).approvals;
  const reject = ({ id }) => desk.approvals.decideApproval({ approvalId: id, approve: false });

  /** Runs a plan of one step, and gives the ways to follow it up. */
  async function ran(step) {
    const card = await desk.card({ machine: 'one', plan: Plan.create({ steps: [step] }) });
    const { id: fleetRunId } = await desk.rollOut(card);
    return {
      retry: async ({ service }, requestId = randomUUID()) =>
        (await service.retryRollout({ requestId, fleetRunId })).approval,
      undo: async ({ service }, requestId = randomUUID()) =>
        (await service.undoPlan({ requestId, approvalId: card.id })).approval,
    };
  }

  async function leftBy(press, when = 'TRUE') {
    const failure = `IF ${when} THEN SIGNAL SQLSTATE '45000'; END IF`;
    await mesh.sql(`CREATE TRIGGER failing BEFORE UPDATE ON exec_fleet_runs FOR EACH ROW BEGIN ${failure}; END`);
    await rejectionOf(press(desk));
    await mesh.sql('DROP TRIGGER failing');
    const cards = await pending();
    expect(cards).to.have.length(1);
    return cards[0];
  }

  for (const [kind, step] of Object.entries({ retry: { run: 'false' }, undo: { run: 'true', undo: 'true' } })) {
    it(`is the answer to the next ${kind}, whoever asks`, async () => {
      const press = (await ran(step))[kind];
      const left = await leftBy(press);
      expect((await press(colleague)).id).to.equal(left.id);
      expect(await pending()).to.have.length(1);
      await reject(left);
    });

    it(`gives way to a new ${kind} once it is rejected, whose repeat posts no third`, async () => {
      const press = (await ran(step))[kind];
      const left = await leftBy(press);
      await reject(left);
      const requestId = randomUUID();
      const next = await press(colleague, requestId);
      expect(next.state).to.equal('APPROVAL_STATE_PENDING');
      await reject(next);
      expect((await press(colleague, requestId)).id).to.equal(next.id);
      expect(await pending()).to.eql([]);
    });

    it(`does not jam the ${kind} when a second is left too, and both requests are repeated`, async () => {
      const press = (await ran(step))[kind];
      const ids = [randomUUID(), randomUUID()];
      const first = await leftBy(() => press(desk, ids[0]));
      await reject(first);
      // This one records the first card, posts its own, and then loses both records.
      const second = await leftBy(() => press(desk, ids[1]), `INSTR(OLD.record, '${first.id}') > 0`);
      expect((await press(desk, ids[1])).id).to.equal(second.id);
      await reject(second);
      expect((await press(desk, ids[0])).id).to.equal(first.id);
      const third = await press(colleague);
      expect(await pending()).to.have.length(1);
      await reject(third);
    });
  }

  it('counts once it has run, so that no step is undone twice', async () => {
    const trail = `${temporaryFolder()}/trail`;
    const { undo } = await ran({ run: 'true', undo: `echo undone >> ${trail}` });
    await desk.rollOut(await leftBy(undo));
    expect(await rejectionOf(undo(colleague))).to.include({ code: 'plan.nothing_to_undo' });
    expect(linesIn(trail)).to.eql(['undone']);
    expect(await pending()).to.eql([]);
  });
});
