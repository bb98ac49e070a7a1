// Guarded changes and edits leave a trail in a file of their own, which their verdict must match.
import { createHash } from 'node:crypto';
import { buildEditCommand, buildUndoCommand, describeEdit, type EditPlan } from '@nythronix/policy/fileEdit';
import type { Guard } from '@nythronix/proto/approval';
import type { Execution, Verdict } from '@nythronix/proto/exec';
import { jobIn, type Stored } from './History.ts';

export interface GuardedPlan {
  command: string;
  guard: Guard;
}

export const OLD_CONTENT = `value = old\n${'# filler\n'.repeat(5000)}`;
export const DRIFTED_CONTENT = `${OLD_CONTENT}# by hand\n`;
const NEW_CONTENT = OLD_CONTENT.replace('old', 'newer');
const CONTENT_NAMES = new Map([
  [OLD_CONTENT, 'old'],
  [NEW_CONTENT, 'new'],
  [DRIFTED_CONTENT, 'drifted'],
]);

/** A stop of the agent may end the command at any point. */
const ANY_RUN = '(began (done |broke )?)?';
/** What each verdict allows. A trail stays empty under an unknown one, since every agent comes back. */
const CHANGE_TRAILS: Partial<Record<Verdict, RegExp>> = {
  VERDICT_SUCCEEDED: /^began done (passed )+$/,
  VERDICT_FAILED: /^began broke (passed )+$/,
  VERDICT_ROLLED_BACK: new RegExp(`^${ANY_RUN}(failed )+undoing undone $`),
  VERDICT_ROLLBACK_FAILED: new RegExp(`^${ANY_RUN}(failed )+undoing stuck $`),
};
const STOPPED_TRAIL = new RegExp(`^${ANY_RUN}(passed )+$`);

/** Each step pauses, to give faults time to land in it. The rollback prints, as a closed pipe would cut that. */
export function guardedChange(
  command: string,
  path: string,
  works: { command: boolean; check: boolean; rollback: boolean },
): GuardedPlan {
  const note = (word: string): string => `printf '${word} ' >> ${path}`;
  const end = (isGood: boolean, good: string, bad: string): string => (isGood ? note(good) : `${note(bad)}; exit 3`);
  return {
    command: `${note('began')}; ${command}; ${end(works.command, 'done', 'broke')}`,
    guard: guardOf(
      `${note(works.check ? 'passed' : 'failed')}; sleep 0.3; ${works.check}`,
      `${note('undoing')}; for i in 1 2 3; do echo $i; sleep 0.2; done; ${end(works.rollback, 'undone', 'stuck')}`,
    ),
  };
}

/** The command that `edit_file` makes, for a file that holds OLD_CONTENT. */
export function guardedEdit(path: string, checkPasses: boolean): GuardedPlan {
  const sha256 = createHash('sha256').update(OLD_CONTENT).digest('hex');
  const lines = { firstLine: 1, oldLines: 'value = old\n', newLines: 'value = newer\n' };
  const plan: EditPlan = { path, sha256, sudo: false, ...lines };
  return { command: buildEditCommand(plan), guard: guardOf(`sleep 0.3; ${checkPasses}`, buildUndoCommand(plan)) };
}

export function* checkTrails({ files, executions }: Stored): Generator<string> {
  for (const [name, content] of files) {
    if (name.endsWith('.plan')) continue;
    const execution = executions.find(({ command }) => jobIn(command) === jobIn(name));
    const found = name.endsWith('.conf') ? (CONTENT_NAMES.get(content) ?? 'cut') : content;
    const allowed = name.endsWith('.conf') ? allowedContent(execution) : allowedTrail(execution);
    if (!allowed.test(found)) {
      yield `verdicts: ${name} holds "${found}", under ${execution?.verdict ?? 'no execution'} ${execution?.cause ?? ''}`;
    }
  }
}

export function isEdit({ command }: Execution): boolean {
  return describeEdit(command) !== undefined;
}

function allowedTrail(execution: Execution | undefined): RegExp {
  if (execution?.verdict === 'VERDICT_FAILED' && execution.cause === 'agent.stopped') return STOPPED_TRAIL;
  return (execution && CHANGE_TRAILS[execution.verdict]) ?? /^$/;
}

function allowedContent(execution: Execution | undefined): RegExp {
  if (execution?.cause === 'edit.file_changed') return execution.outcome?.guardSteps.length === 0 ? /^drifted$/ : /^$/;
  if (execution?.verdict === 'VERDICT_SUCCEEDED') return /^new$/;
  if (execution?.verdict === 'VERDICT_ROLLED_BACK') return /^old$/;
  // An undo refuses only a file that someone else has changed.
  if (execution?.verdict === 'VERDICT_ROLLBACK_FAILED') return execution.cause === 'agent.stopped' ? /^drifted$/ : /^$/;
  if (execution?.cause === 'agent.stopped') return /^(old|new|drifted)$/;
  return execution?.outcome ? /^$/ : /^(old|drifted)$/;
}

function guardOf(check: string, rollback: string): Guard {
  return { check, rollback, checkSecs: 1, requireConnection: false };
}
