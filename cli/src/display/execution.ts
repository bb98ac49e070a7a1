import type { Execution, FleetRun, Outcome } from '@nythronix/proto/exec';
import { actionText } from './card.ts';
import { decoded, indented, wordFor } from './text.ts';

/** What a reader must know beyond the exit code. */
export function outcomeNotes({ timedOut, truncated, cancelled, guardSteps }: Outcome): string[] {
  return [
    ...(timedOut ? ['It was ended at its time limit.'] : []),
    ...(cancelled ? ['It was cancelled.'] : []),
    ...(truncated ? ['Its output was cut at the cap.'] : []),
    ...guardSteps.map((step) => `The ${wordFor(step.kind)} ${step.passed ? 'passed' : 'failed'}.`),
  ];
}

export function resultText({ state, outcome, errorMessage }: Execution): string {
  if (state !== 'EXECUTION_STATE_FINISHED' || !outcome)
    return [wordFor(state), errorMessage].filter(Boolean).join(': ');
  return [`exit ${outcome.exitCode} in ${outcome.durationMs} ms.`, ...outcomeNotes(outcome)].join(' ');
}

export function outputText({ outcome, outputWithheld, outputExpired }: Execution): string {
  if (outputExpired) return '(the output has passed its retention time)';
  const output = decoded(outcome?.stdout) + decoded(outcome?.stderr);
  return output || (outputWithheld && outcome ? `(${outcome.outputBytes} bytes of a secret, not stored)` : '');
}

export function startText(execution: Execution): string {
  return `${execution.machineName || 'skill'} $ ${indented(actionText(execution), '  > ').slice(4)}`;
}

export function endText(execution: Execution): string {
  const output = outputText(execution);
  return [output && indented(output, '  : '), indented(resultText(execution), '  ')].filter(Boolean).join('\n');
}

export function progressText(run: FleetRun): string {
  const counts = `${run.succeeded} succeeded, ${run.failed} failed, ${run.waitingMachineNames.length} not started, of ${run.total}`;
  return `${wordFor(run.state)}: ${counts}. ${run.haltReason}`.trim();
}

export function fleetText(run: FleetRun): string {
  const groups = run.groups.map(
    ({ machineNames, sample }) => `${machineNames.join(', ')}\n${sample ? endText(sample) : ''}`,
  );
  return [...groups, progressText(run)].join('\n');
}
