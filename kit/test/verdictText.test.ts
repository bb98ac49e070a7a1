import { Execution } from '@nythronix/proto/exec';
import { expect } from 'chai';
import { verdictOf } from '../src/common/verdict.ts';
import { verdictLabel, verdictText } from '../src/common/verdictText.ts';

const check = (passed) => ({ kind: 'GUARD_STEP_KIND_CHECK', passed });
const rollback = (passed) => ({ kind: 'GUARD_STEP_KIND_ROLLBACK', passed });

describe('the words for a verdict', () => {
  const cases = [
    [{}, 'exit 0', ''],
    [{ exitCode: 3 }, 'exit 3', ''],
    [{ guardSteps: [check(false), rollback(true)] }, 'rolled back', 'The check failed. The change was rolled back.'],
    [
      { guardSteps: [check(false), rollback(false)] },
      'rollback failed',
      'The check failed. The rollback failed, so the change is still in place, wholly or in part.',
    ],
    [
      { guardSteps: [check(false)] },
      'check failed',
      'The check failed. Nothing was rolled back, so the change is still in place.',
    ],
    [
      { exitCode: 1, guardSteps: [check(true)] },
      'exit 1',
      'The command failed, although its check passed. Nothing was rolled back.',
    ],
    [{ exitCode: 1, cause: 'edit.file_changed' }, 'nothing written', 'The file had changed, so nothing was written.'],
    [{ exitCode: 143, cancelled: true }, 'interrupted', 'The agent was stopped while the command ran.'],
    [
      { exitCode: 143, cancelled: true },
      'cancelled by ann',
      'ann cancelled it while it ran, so it may be half done.',
      'ann',
    ],
    [{ exitCode: 124, timedOut: true }, 'timed out', 'It was ended at its time limit of 5 s.'],
  ];
  for (const [outcome, label, text, name] of cases) {
    it(`are "${label}" for ${JSON.stringify(outcome)}`, () => {
      const cancelledBy = name && { name };
      const ended = Execution.create({ state: 'EXECUTION_STATE_FINISHED', timeoutSecs: 5, outcome, cancelledBy });
      const judged = { ...ended, ...verdictOf(ended, Boolean(name)) };

      expect([verdictLabel(judged), verdictText(judged)]).to.deep.equal([label, text]);
    });
  }
});
