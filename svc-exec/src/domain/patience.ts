import type { Start } from '@nythronix/proto/exec';

/** How long the control plane waits for a machine. */
export interface Patience {
  resultMs: number;
  reconnectMs: number;
}

/** A guard may be at work behind a link that the change itself has cut. */
export function awayLimitMs({ approved, guard, timeoutSecs }: Start, patience: Patience): number {
  const guardSecs = guard ? 2 * guard.checkSecs + (guard.rollback ? timeoutSecs : 0) : 0;
  return approved ? patience.resultMs + guardSecs * 1000 : patience.reconnectMs;
}

/** For a command that starts now. */
export function resultDueTime(start: Start, patience: Patience): Date {
  return new Date(Date.now() + start.timeoutSecs * 1000 + awayLimitMs(start, patience));
}

export function startDueTime(patience: Patience): Date {
  return new Date(Date.now() + patience.reconnectMs);
}
