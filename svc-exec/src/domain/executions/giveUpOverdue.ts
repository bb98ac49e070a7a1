import { refused } from '@nythronix/kit/common/errors';
import type { EntityManager } from 'typeorm';
import type { StoredExecution } from '../../store/executions.ts';
import { findOutOfReach, findOverdue } from '../../store/openExecutions.ts';
import { neverStarted } from '../links/deliveries.ts';
import { awayLimitMs, type Patience } from '../patience.ts';
import type { End, Endings } from './endings.ts';
import { hasEnded, INTERRUPTED } from './records.ts';

/** Sees that every execution reaches an end. A result that comes later still replaces `unknown`. */
export async function giveUpOverdue(manager: EntityManager, endings: Endings, patience: Patience): Promise<void> {
  for (const key of await findOverdue(manager)) {
    await endings.end(key, (execution) =>
      !hasEnded(execution.record) && execution.dueTime < new Date() ? overdueEnd(execution) : undefined,
    );
  }
  const since = new Date(Date.now() - Math.min(patience.reconnectMs, patience.resultMs));
  for (const { lastSeenTime, ...key } of await findOutOfReach(manager, since)) {
    await endings.end(key, ({ start, instanceId, record }) =>
      start && instanceId && Date.now() - lastSeenTime.getTime() > awayLimitMs(start, patience)
        ? {
            lost: `${record.machineName} went offline before it reported. If it returns with the result, this is put right.`,
          }
        : undefined,
    );
  }
}

function overdueEnd({ record, instanceId }: StoredExecution): End {
  if (record.state === 'EXECUTION_STATE_PENDING') {
    return { refusal: refused(INTERRUPTED, 'The request was interrupted before the command started. Send it again.') };
  }
  if (record.skillCall) return { lost: 'The worker never said how the call ended.' };
  return instanceId
    ? { lost: `${record.machineName} did not report by the time limit.` }
    : neverStarted(record.machineName);
}
