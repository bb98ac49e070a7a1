import { phrase, SILENCE, verbatim } from '@nythronix/kit/common/phrase';
import { SupervisedWorker } from '@nythronix/proto/chat';
import { expect } from 'chai';
import fc from 'fast-check';
import { afterFailure, decide } from '../src/decide.ts';

const GRACE_MS = 90_000;
const NOW_MS = 1_000_000;
const copyOf = (epoch, more = {}) => ({ workerId: 'w', epoch, configHash: 'a', ...more });

/** By default: a healthy copy in epoch 3, which this supervisor has watched for a long time. */
function decideOn({ worker = {}, config = {}, ...situation } = {}) {
  return decide({
    worker: SupervisedWorker.create({
      workerId: 'w',
      desiredState: 'DESIRED_STATE_RUNNING',
      observedState: 'OBSERVED_STATE_RUNNING',
      epoch: 3,
      epochClaimed: true,
      heardFrom: true,
      silentMs: 1000,
      ...worker,
    }),
    config: { hash: 'a', isKnown: true, problem: SILENCE, ...config },
    copies: [copyOf(3)],
    history: { ownEpoch: 3, ownSinceMs: 0 },
    nowMs: NOW_MS,
    sinceOutageMs: Infinity,
    graceMs: GRACE_MS,
    ...situation,
  });
}
const actionsOf = ({ remove, start }) => ({ removed: remove.map((copy) => copy.epoch), start });
const NOTHING = { removed: [], start: false };
const REPLACE = { removed: [3], start: true };

describe("the supervisor's decision", () => {
  const hung = { silentMs: GRACE_MS + 1 };
  const cases = {
    'leaves a healthy worker alone': [{}, NOTHING],
    'starts a new worker': [
      { worker: { epoch: 0, epochClaimed: false, heardFrom: false }, copies: [], history: {} },
      { removed: [], start: true },
    ],
    'removes every copy of a stopped worker': [
      { worker: { desiredState: 'DESIRED_STATE_STOPPED' }, copies: [copyOf(2), copyOf(3)] },
      { removed: [2, 3], start: false },
    ],
    'recreates a crashed worker at once': [{ copies: [copyOf(3, { exitReason: verbatim('It exited') })] }, REPLACE],
    'recreates a worker whose container vanished': [{ copies: [] }, { removed: [], start: true }],
    'restarts a hung worker': [{ worker: hung }, REPLACE],
    'waits out the whole grace': [{ worker: { silentMs: GRACE_MS } }, NOTHING],
    'gives a fresh grace after an outage of the control plane': [{ worker: hung, sinceOutageMs: 5000 }, NOTHING],
    'adopts a running copy after its own restart': [{ history: {} }, NOTHING],
    'gives an adopted copy a fresh grace': [{ worker: hung, history: {} }, NOTHING],
    'replaces the copy after Restart': [{ worker: { epoch: 4, epochClaimed: false, heardFrom: false } }, REPLACE],
    'replaces the copy when its profile changes': [{ config: { hash: 'b' } }, REPLACE],
    'keeps the copy while the profiles file has never been read': [{ config: { hash: 'b', isKnown: false } }, NOTHING],
    "does not double another supervisor's live copy": [{ copies: [], history: {} }, NOTHING],
    "removes its own copy once another supervisor's has taken over": [
      { worker: { epoch: 4 } },
      { removed: [3], start: false },
    ],
    'takes over from a supervisor whose copy fell silent': [
      { worker: { silentMs: 21_000 }, copies: [], history: {} },
      { removed: [], start: true },
    ],
    'takes over a start that a supervisor left unfinished': [
      { worker: { heardFrom: false, silentMs: 21_000 }, copies: [], history: {} },
      { removed: [], start: true },
    ],
  };
  for (const [name, [situation, actions]] of Object.entries(cases)) {
    it(name, () => expect(actionsOf(decideOn(situation))).to.deep.equal(actions));
  }

  it('gives the slow start of a supervisor that displaced it the whole grace', () => {
    const rival = { epoch: 4, heardFrom: false };
    const { history } = decideOn({ worker: rival });
    const startsAfter = (silentMs) => decideOn({ worker: { ...rival, silentMs }, copies: [], history }).start;
    expect([21_000, GRACE_MS].map(startsAfter)).to.deep.equal([false, true]);
  });

  it('doubles the wait in a crash loop, up to five minutes', () => {
    let history = {};
    const waits = Array.from({ length: 9 }, () => (history = afterFailure(history, 'x', 'a', 0)).failures.retryAtMs);
    expect(waits).to.deep.equal([0, 5000, 10_000, 20_000, 40_000, 80_000, 160_000, 300_000, 300_000]);
  });

  it('reports the cause of a crash loop, and starts again when the wait ends or the profile changes', () => {
    const once = afterFailure({ ownEpoch: 3 }, verbatim('It exited'), 'a', NOW_MS);
    const { history, start, report } = decideOn({
      history: once,
      copies: [copyOf(3, { exitReason: verbatim('No disk') })],
    });
    expect(start).to.equal(false);
    expect(report.state).to.equal('OBSERVED_STATE_FAILING');
    expect(report.reason.text).to.match(/^No disk.*2 times/);

    expect(decideOn({ history, copies: [], nowMs: NOW_MS + 4999 }).start).to.equal(false);
    expect(decideOn({ history, copies: [], nowMs: NOW_MS + 5000 }).start).to.equal(true);
    expect(decideOn({ history, copies: [], config: { hash: 'b' } }).start).to.equal(true);
  });

  it('starts a copy that was told to stop at once, however often, and reports no failure', () => {
    let history = { ownEpoch: 3 };
    for (let round = 0; round < 5; round++) {
      const decision = decideOn({ history, copies: [copyOf(3, { exitReason: phrase('copy.stopped') })] });
      expect(actionsOf(decision)).to.deep.equal(REPLACE);
      expect(decision.report).to.deep.equal({ state: 'OBSERVED_STATE_STARTING', reason: SILENCE });
      ({ history } = decision);
    }
  });

  it('forgets failures once a copy has lived for 20 s', () => {
    const { failures } = afterFailure({}, 'x', 'a', 0);
    const after = (livedMs) => decideOn({ history: { failures, ownEpoch: 3, ownSinceMs: NOW_MS - livedMs } }).history;
    expect(after(10_000).failures).to.equal(failures);
    expect(after(30_000).failures).to.equal(undefined);
  });

  it('never starts a copy beside one that it keeps', () => {
    const epoch = fc.integer({ min: 1, max: 4 });
    const situation = fc.record({
      worker: fc.record({ epoch, epochClaimed: fc.boolean(), heardFrom: fc.boolean(), silentMs: fc.nat(200_000) }),
      copies: fc.uniqueArray(epoch).map((epochs) => epochs.map((one) => copyOf(one))),
      config: fc.record({ hash: fc.constantFrom('a', 'b') }),
      history: fc.record({ ownEpoch: epoch, ownSinceMs: fc.nat(NOW_MS) }, { requiredKeys: [] }),
    });
    const check = (given) => {
      const { start, remove } = decideOn(given);
      if (start) expect(remove).to.have.members(given.copies);
    };
    fc.assert(fc.property(situation, check), { seed: 7, numRuns: 2000 });
  });
});
