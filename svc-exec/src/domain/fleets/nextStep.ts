// The life of a rollout, as one pure function. docs/architecture.md draws it.
import type { Approval, Target } from '@nythronix/proto/approval';
import type { FleetRun } from '@nythronix/proto/exec';
import type { Part } from '../../store/fleetRuns.ts';
import { hasEnded } from '../executions/records.ts';

export type Step = { failed: Part } | { skip: Target[] } | { begin: Target[] } | 'wait' | 'finish';

/**
 * One canary, then batches. A batch begins only when all before it have succeeded. `doneIds` are the machines on
 * which the command has succeeded outside this rollout: those that it has not started are skipped.
 */
export function nextStep(
  { state, skippedMachineNames }: Pick<FleetRun, 'state' | 'skippedMachineNames'>,
  { targets, rollout }: Pick<Approval, 'targets' | 'rollout'>,
  parts: Part[],
  doneIds: ReadonlySet<string>,
): Step {
  if (state !== 'FLEET_RUN_STATE_RUNNING') return 'wait';
  const failed = parts.find((part) => hasEnded(part) && !part.succeeded);
  if (failed) return { failed };

  const startedIds = new Set(
    parts.filter((part) => part.state !== 'EXECUTION_STATE_PENDING').map((part) => part.machineId),
  );
  const left = targets.filter(
    ({ machineId, machineName }) => !startedIds.has(machineId) && !skippedMachineNames.includes(machineName),
  );
  const skip = left.filter(({ machineId }) => doneIds.has(machineId));
  if (skip.length > 0) return { skip };
  if (!parts.every(hasEnded)) return 'wait';
  return left.length === 0 ? 'finish' : { begin: left.slice(0, (parts.length > 0 && rollout?.batchSize) || 1) };
}
