import type { Execution, ExecutionState, Outcome } from '@nythronix/proto/exec';
import type { Tone } from '../ui/Tag.tsx';
import { words } from './words.ts';

export function isUnderWay({ state }: Execution): boolean {
  return state === 'EXECUTION_STATE_PENDING' || state === 'EXECUTION_STATE_RUNNING';
}

/** How a command ended, in a word or two. A guarded change keeps its own exit code even if it was rolled back. */
export function verdictOf(state: ExecutionState, outcome: Partial<Outcome> = {}): { tone: Tone; label: string } {
  if (state === 'EXECUTION_STATE_PENDING') return { tone: 'accent', label: words.starting };
  if (state === 'EXECUTION_STATE_RUNNING') return { tone: 'accent', label: words.running };
  if (state === 'EXECUTION_STATE_REFUSED') return { tone: 'neutral', label: words.refused };
  if (state !== 'EXECUTION_STATE_FINISHED') return { tone: 'warn', label: words.unknown };

  const { exitCode = 0, guardSteps = [], timedOut, cancelled } = outcome;
  const rollback = guardSteps.find((step) => step.kind === 'GUARD_STEP_KIND_ROLLBACK');
  if (rollback) return { tone: 'bad', label: rollback.passed ? words.rolledBack : words.rollbackFailed };
  if (guardSteps.some((step) => !step.passed)) return { tone: 'bad', label: words.checkFailed };
  if (cancelled) return { tone: 'warn', label: words.cancelled };
  if (timedOut) return { tone: 'warn', label: words.timedOut };
  return { tone: exitCode === 0 ? 'good' : 'bad', label: words.exit(exitCode) };
}
