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
      approvers: approval?.decisions.flatMap(({ approved, operator }) => (approved && operator) || []),
    },
  });
}
