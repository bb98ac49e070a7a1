import type { PlanStep } from '@nythronix/proto/approval';

/** An edit and a new file are undone automatically. */
export function hasUndo({ run, undo }: PlanStep): boolean {
  return !run || undo !== '';
}
