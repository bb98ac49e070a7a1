import { addMs } from '@nythronix/kit/common/clock';
import type { Start } from '@nythronix/proto/exec';

/** How long the control plane waits for a machine. */
export interface Timeouts {
  resultMs: number;
  reconnectMs: number;
}

/** How long a machine may be away. A guard may be at work behind a link that the change itself has cut. */
export function awayLimitMs({ approved, guard, plan, upgrade, timeoutSecs }: Start, timeouts: Timeouts): number {
  const guardSecs = guard ? 2 * guard.checkSecs + (guard.rollback ? timeoutSecs : 0) : 0;
  const planSecs = plan ? 2 * plan.checkSecs + timeoutSecs : 0;
  const switchSecs = upgrade ? timeoutSecs : 0;
  return approved ? timeouts.resultMs + (guardSecs + planSecs + switchSecs) * 1000 : timeouts.reconnectMs;
}

export function resultDueTime(start: Start, startTime: Date, timeouts: Timeouts): Date {
  // Each step and the apply may run, and as many on the way back.
  const commandCount = start.plan ? 2 * (start.plan.steps.length + 1) : 1;
  return addMs(startTime, commandCount * start.timeoutSecs * 1000 + awayLimitMs(start, timeouts));
}
