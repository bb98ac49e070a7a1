import { Approval } from '@nythronix/proto/approval';
import { FleetRun } from '@nythronix/proto/exec';
import { expect } from 'chai';
import { nextStep } from '../src/domain/fleets/nextStep.ts';
import type { Part } from '../src/store/fleetRuns.ts';

const NAMES = ['a', 'b', 'c', 'd'];
const PLAN = Approval.create({
  targets: NAMES.map((name) => ({ machineId: name, machineName: name })),
  rollout: { batchSize: 2 },
});
const STATES = { ok: 'FINISHED', failed: 'FINISHED', running: 'RUNNING', pending: 'PENDING' } as const;

function stepAfter(given: (keyof typeof STATES)[], { done = '', skipped = '', isHalted = false } = {}) {
  const parts = given.map((name, index): Part => ({
    id: NAMES[index]!,
    machineId: NAMES[index]!,
    machineName: NAMES[index]!,
    state: `EXECUTION_STATE_${STATES[name]}`,
    resultKey: '',
    succeeded: Number(name === 'ok'),
  }));
  const state = isHalted ? 'FLEET_RUN_STATE_HALTED' : 'FLEET_RUN_STATE_RUNNING';
  const step = nextStep(FleetRun.create({ state, skippedMachineNames: skipped.split('') }), PLAN, parts, new Set(done));
  if (typeof step === 'string') return step;
  const [[kind, machines]] = Object.entries(step) as [[string, Part | Part[]]];
  return [kind, ...[machines].flat().map(({ machineName }) => machineName)].join(' ');
}

describe("a rollout's next step", () => {
  const cases: [string, ...Parameters<typeof stepAfter>][] = [
    ['begin a', []],
    ['wait', ['running']],
    ['begin b c', ['ok']],
    ['failed c', ['ok', 'running', 'failed']],
    ['finish', ['ok', 'ok', 'ok', 'ok']],
    ['wait', ['ok'], { isHalted: true }],
    ['skip a d', ['pending'], { done: 'ad' }],
    ['wait', ['running'], { done: 'a' }],
    ['begin b', [], { done: 'a', skipped: 'a' }],
    ['finish', ['ok'], { done: 'abcd', skipped: 'bcd' }],
  ];
  for (const [step, ...given] of cases) {
    it(`is to ${step} after ${JSON.stringify(given)}`, () => expect(stepAfter(...given)).to.equal(step));
  }
});
