// A plan leaves a trail in a file of its own, which must be exactly what its reported steps say.
import { Plan } from '@nythronix/proto/approval';
import type { Execution, StepResult } from '@nythronix/proto/exec';
import { jobIn, type Stored } from './History.ts';

export const PLAN_FAILURES = ['none', 'step', 'apply', 'check'] as const;

/** What may stand in a trail, by verdict. A check can be repeated, so it leaves no mark. */
const TRAILS: Partial<Record<Execution['verdict'], RegExp>> = {
  VERDICT_SUCCEEDED: /^STEP1 STEP2 STEP3 APPLY $/,
  VERDICT_ROLLED_BACK: /^STEP1 STEP2 STEP3 (APPLY UNDO3 )?UNDO2 UNDO1 APPLY $/,
};

/** Only the first step names the job, so that the job is dispatched once. */
export function planFileOf(job: string): string {
  return `${job.replace('job-', '')}.plan`;
}

/** Each part pauses, to give faults time to land in it. An apply that fails does so only the first time. */
export function trailedPlan(command: string, path: string, failure: (typeof PLAN_FAILURES)[number]): Plan {
  const note = (word: string): string => `printf '${word} ' >> ${path}; sleep 0.2`;
  const ends = [command, 'true', String(failure !== 'step')];
  const isUndone = `grep -q UNDO ${path}`;
  return Plan.create({
    steps: ends.map((end, index) => ({ run: `${note(`STEP${index + 1}`)}; ${end}`, undo: note(`UNDO${index + 1}`) })),
    apply: `${note('APPLY')}; ${failure === 'apply' ? isUndone : 'true'}`,
    check: failure === 'check' ? isUndone : 'true',
    checkSecs: 1,
  });
}

export function* checkPlanTrails({ files, executions }: Stored): Generator<string> {
  for (const [name, trail] of [...files].filter(([name]) => name.endsWith('.plan'))) {
    const execution = executions.find(({ command }) => planFileOf(jobIn(command) ?? '') === name);
    const reported = (execution?.outcome?.steps ?? []).map(markOf).join('');
    const allowed = (execution && TRAILS[execution.verdict]) ?? /^$/;
    if (trail !== reported || !allowed.test(trail)) {
      yield `plans: ${name} holds "${trail}", and reports "${reported}" under ${execution?.verdict ?? 'no execution'}`;
    }
  }
}

function markOf({ kind, step }: StepResult): string {
  if (kind.endsWith('CHECK')) return '';
  return step ? `${kind.replace('STEP_KIND_', '')}${step} ` : 'APPLY ';
}
