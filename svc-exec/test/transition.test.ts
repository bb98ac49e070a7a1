import { refused } from '@nythronix/kit/common/errors';
import { Actor } from '@nythronix/proto/common';
import { Execution, Outcome } from '@nythronix/proto/exec';
import { expect } from 'chai';
import fc from 'fast-check';
import { type Effect, type ExecutionEvent, transition } from '../src/domain/executions/transition.ts';
import type { StoredExecution } from '../src/store/executions.ts';

const TIMEOUTS = { resultMs: 120_000, reconnectMs: 30_000 };
const ANN = Actor.create({ kind: 'ACTOR_KIND_OPERATOR', id: 'ann', name: 'Ann' });
const PENDING: StoredExecution = {
  id: 'e',
  organizationId: 'o',
  requestKey: 'k',
  requestHash: 'h',
  record: Execution.create({ id: 'e', state: 'EXECUTION_STATE_PENDING', machineId: 'm', command: 'rm x' }),
  start: null,
  runMessage: null,
  audience: 'call',
  instanceId: '',
  cancelRequested: false,
  dueTime: new Date(30_000),
  errorStatus: 0,
  resultKey: '',
};

const dispatch = (instanceId = 'first', outputWithheld = false): ExecutionEvent => ({
  type: 'dispatch',
  fields: { timeoutSecs: 600, approvalId: 'a', outputWithheld },
  start: { approved: true },
  instanceId,
});
const report = (outcome: Parameters<typeof Outcome.create>[0], reporterId = 'm'): ExecutionEvent => ({
  type: 'report',
  reporterId,
  end: { outcome: Outcome.create(outcome) },
});
const refuse = (code: string): ExecutionEvent => ({ type: 'refuse', refusal: refused(code, '') });
const agentRefuses = (code: string): ExecutionEvent => ({
  type: 'report',
  reporterId: 'm',
  end: { refusal: refused(code, '') },
});
const offer = (instanceId: string): ExecutionEvent => ({ type: 'offer', instanceId });
const check = (passed: boolean) => ({ kind: 'GUARD_STEP_KIND_CHECK' as const, passed });
const rollback = (passed: boolean) => ({ kind: 'GUARD_STEP_KIND_ROLLBACK' as const, passed });
const cancel: ExecutionEvent = { type: 'cancel', by: ANN };
const tick: ExecutionEvent = { type: 'tick' };
const away: ExecutionEvent = { type: 'tick', offlineSince: new Date(0) };
const revoke: ExecutionEvent = { type: 'revoke' };

/** A number lets that many seconds pass. */
type Step = ExecutionEvent | number;

function play(steps: Step[]) {
  let [execution, nowMs] = [PENDING, 0];
  const moves: { before: StoredExecution; execution: StoredExecution; effects: Effect[] }[] = [];
  for (const step of steps) {
    if (typeof step === 'number') nowMs += step * 1000;
    else {
      moves.push({ before: execution, ...transition(execution, step, new Date(nowMs), TIMEOUTS) });
      execution = moves.at(-1)!.execution;
    }
  }
  const actions = moves.flatMap(({ effects }) =>
    effects.flatMap((one) => (one.type === 'audit' ? one.fact.action : [])),
  );
  return { record: execution.record, moves, actions: actions.map((action) => action.replace(/^agent\.(cmd_)?/, '')) };
}

describe("an execution's transitions", () => {
  const cases: [string, Step[], string, string][] = [
    ['exit 0', [dispatch(), report({})], 'SUCCEEDED', 'exec finished'],
    ['exit 1', [dispatch(), report({ exitCode: 1 })], 'FAILED', 'exec finished'],
    ['the time limit', [dispatch(), report({ exitCode: 124, timedOut: true })], 'TIMED_OUT', 'exec finished'],
    [
      'a failure whose check passes',
      [dispatch(), report({ exitCode: 1, guardSteps: [check(true)] })],
      'FAILED',
      'exec finished guard_step',
    ],
    [
      'a failed check',
      [dispatch(), report({ guardSteps: [check(false)] })],
      'CHECK_FAILED',
      'exec finished guard_step',
    ],
    [
      'a failure whose check fails too',
      [dispatch(), report({ exitCode: 3, guardSteps: [check(false)] })],
      'CHECK_FAILED',
      'exec finished guard_step',
    ],
    [
      'a rollback',
      [dispatch(), report({ guardSteps: [check(false), rollback(true)] })],
      'ROLLED_BACK',
      'exec finished guard_step guard_step',
    ],
    [
      'a failed rollback, though cancelled',
      [dispatch(), cancel, report({ cancelled: true, guardSteps: [rollback(false)] })],
      'ROLLBACK_FAILED',
      'exec cancelled finished guard_step',
    ],
    [
      'a lost exit code',
      [dispatch(), report({ exitUnknown: true, cause: 'agent.restarted' })],
      'UNKNOWN agent.restarted',
      'exec finished',
    ],
    [
      'a cancel, twice',
      [dispatch(), cancel, cancel, report({ exitCode: 143, cancelled: true })],
      'CANCELLED',
      'exec cancelled finished',
    ],
    ['a cancel that comes too late', [dispatch(), cancel, report({})], 'SUCCEEDED', 'exec cancelled finished'],
    ['a cancel before the gate', [cancel, dispatch()], 'CANCELLED exec.cancelled', 'cancelled not_started'],
    [
      'a cancel before delivery',
      [dispatch(''), cancel, offer('first')],
      'CANCELLED exec.cancelled',
      'exec cancelled not_started',
    ],
    [
      'an agent that stops',
      [dispatch(), report({ exitCode: 143, cancelled: true })],
      'FAILED agent.stopped',
      'exec finished',
    ],
    ['an agent that forgot it', [dispatch(), offer('second')], 'UNKNOWN agent.restarted', 'exec unknown'],
    ['a Start that is lost and sent again', [dispatch(), 29, offer('first')], 'UNSPECIFIED', 'exec'],
    [
      'a Start that is lost for too long',
      [dispatch(), 31, offer('first')],
      'NOT_STARTED machine.offline',
      'exec not_started',
    ],
    [
      'delivery by another replica',
      [dispatch(''), offer('first'), 600, tick, report({})],
      'SUCCEEDED',
      'exec finished',
    ],
    ['no delivery', [dispatch(''), 31, tick], 'NOT_STARTED machine.offline', 'exec not_started'],
    ['no report', [dispatch(), 721, tick], 'UNKNOWN exec.no_report', 'exec unknown'],
    ['a short absence', [dispatch(), 119, away], 'UNSPECIFIED', 'exec'],
    ['a long absence', [dispatch(), 121, away], 'UNKNOWN machine.offline', 'exec unknown'],
    ['a late result', [dispatch(), 121, away, report({})], 'SUCCEEDED', 'exec unknown finished'],
    ['a revoked machine', [dispatch(), revoke], 'UNKNOWN machine.revoked', 'exec unknown'],
    ['a machine revoked before delivery', [dispatch(''), revoke], 'NOT_STARTED machine.revoked', 'exec not_started'],
    ["another machine's report", [dispatch(), report({}, 'other')], 'UNSPECIFIED', 'exec'],
    ['a refused token', [refuse('approval.used'), dispatch()], 'NOT_STARTED approval.used', 'refused'],
    [
      'a read that needs a card',
      [dispatch(), agentRefuses('approval.required')],
      'NOT_STARTED approval.required',
      'exec needs_approval',
    ],
    ['an interrupted request', [31, tick], 'NOT_STARTED exec.interrupted', 'not_started'],
    [
      'an interrupted request, sent again',
      [31, tick, dispatch(), report({})],
      'SUCCEEDED',
      'not_started exec finished',
    ],
  ];
  for (const [name, steps, verdict, audited] of cases) {
    it(`give ${verdict} for ${name}`, () => {
      const { record, actions } = play(steps);
      expect([`${record.verdict} ${record.cause}`.trim(), actions.join(' ')]).to.eql([`VERDICT_${verdict}`, audited]);
    });
  }

  it('name who cancelled, even if an unnamed Stop came first', () => {
    expect(play([dispatch(), { type: 'cancel' }, cancel, report({ cancelled: true })]).record.cancelledBy).to.eql(ANN);
  });

  it('keep their invariants under any order of events', () => {
    const secret = Buffer.from('hunter2');
    const step = fc.constantFrom<Step>(
      dispatch('first', true),
      dispatch('', true),
      refuse('approval.used'),
      offer('first'),
      offer('second'),
      report({ stdout: secret }),
      report({ exitCode: 1, stderr: secret }),
      report({}, 'other'),
      report({ exitUnknown: true }),
      agentRefuses('machine.busy'),
      cancel,
      tick,
      away,
      revoke,
      10,
      40,
      1000,
    );
    const property = fc.property(fc.array(step, { maxLength: 14, size: 'max' }), (steps) => {
      const { record, moves, actions } = play([...steps, 100_000, tick]);
      expect(record.verdict, 'it ends').not.to.equal('VERDICT_UNSPECIFIED');
      expect(actions.filter((action) => action === 'exec').length, 'one dispatch').to.be.at.most(1);
      for (const { before, execution, effects } of moves) {
        const { state, verdict, revision, outcome } = execution.record;
        const isOpen = state === 'EXECUTION_STATE_PENDING' || state === 'EXECUTION_STATE_RUNNING';
        expect(verdict === 'VERDICT_UNSPECIFIED').to.equal(isOpen);
        expect(verdict === 'VERDICT_UNKNOWN').to.equal(state === 'EXECUTION_STATE_UNKNOWN');
        expect(execution.start !== null).to.equal(state === 'EXECUTION_STATE_RUNNING');
        if (before.instanceId) expect(execution.instanceId, 'one agent process').to.equal(before.instanceId);
        const isFinal =
          before.record.outcome ?? (before.errorStatus !== 0 && before.record.cause !== 'exec.interrupted');
        if (isFinal) expect(execution, 'a verdict stands').to.equal(before);
        if (execution === before) expect(effects).to.eql([]);
        else expect(revision).to.be.above(before.record.revision);
        if (state !== before.record.state) expect(effects.map(({ type }) => type)).to.include('audit');
        const kept = [outcome, ...effects.map((one) => (one.type === 'saveOutput' ? one.output : undefined))];
        for (const output of kept) if (output) expect(output.stdout.length + output.stderr.length).to.equal(0);
      }
    });
    fc.assert(property, { seed: 13, numRuns: 1000 });
  });
});
