import { headAndTail } from '@nythronix/kit/common/headAndTail';
import type { Approval } from '@nythronix/proto/approval';
import { type Execution, HistoryEvent } from '@nythronix/proto/exec';

const MAX_COMMAND_BYTES = 2048;
const MAX_REASON_BYTES = 512;

/** One of our own changes. To a reader who may not see it, that is its time and verdict. */
export function changeEvent(
  record: Execution,
  machineName: string,
  isVisible: boolean,
  approval?: Approval,
): HistoryEvent {
  const { createTime: time, machineId, state, verdict } = record;
  const event = { time, kind: 'HISTORY_EVENT_KIND_CHANGE', machineId, machineName } as const;
  if (!isVisible) return HistoryEvent.create({ ...event, change: { state, verdict, hidden: true } });

  const { id: executionId, cause, approvalId, channelId, requester } = record;
  // A card keeps the names that its machines had then.
  const nameOnCard = approval?.targets.find((target) => target.machineId === machineId)?.machineName ?? '';
  return HistoryEvent.create({
    ...event,
    change: {
      state,
      verdict,
      cause,
      executionId,
      approvalId,
      channelId,
      requester,
      command: headAndTail(record.command, MAX_COMMAND_BYTES),
      reason: headAndTail(record.reason, MAX_REASON_BYTES),
      fileEdit: approval?.fileEdit,
      stepDiffs: approval?.diffGroups.find(({ machineNames }) => machineNames.includes(nameOnCard))?.diffs,
      approvers: approval?.decisions.flatMap(({ approved, operator }) => (approved && operator) || []),
    },
  });
}
