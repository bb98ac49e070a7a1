import type { Message, TaskChange } from '@nythronix/proto/chat';
import type { Execution } from '@nythronix/proto/exec';
import { findBySequences } from '../../store/messages.ts';
import type { RecordRow } from '../../store/records.ts';
import type { LockedChannel } from '../log/lockedChannel.ts';
import { actionOf } from '../log/recordText.ts';

/** What a task changed, from the newest revisions of svc-exec's records and never from the worker's words. */
export async function taskChanges(channel: LockedChannel, records: RecordRow[]): Promise<TaskChange[]> {
  const sequences = records.map(({ sequence }) => sequence);
  return (await findBySequences(channel.transaction, channel, sequences)).flatMap(changesIn);
}

function changesIn({ execution, fleetRun }: Message): TaskChange[] {
  if (execution) return changesOf(execution, [execution.machineName || (execution.skillCall?.server ?? '')]);
  if (!fleetRun) return [];
  const { command } = fleetRun;
  return fleetRun.groups.flatMap(({ sample, machineNames }) =>
    sample ? changesOf({ ...sample, command }, machineNames) : [],
  );
}

/** Machines with the same result share one sample, whose id is that of its own machine's execution. */
function changesOf(sample: Execution, machineNames: string[]): TaskChange[] {
  if (sample.state === 'EXECUTION_STATE_REFUSED') return [];
  return machineNames.map((machineName) => ({
    executionId: machineNames.length === 1 || machineName === sample.machineName ? sample.id : '',
    machineName,
    command: actionOf(sample),
    state: sample.state,
    exitCode: sample.outcome?.exitCode ?? 0,
    verdict: sample.verdict,
    cause: sample.cause,
    cancelledBy: sample.cancelledBy,
  }));
}
