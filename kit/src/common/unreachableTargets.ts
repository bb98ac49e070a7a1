import type { Target } from '@nythronix/proto/approval';
import type { Machine } from '@nythronix/proto/exec';

/** The names of a card's targets that could not run it now. */
export function unreachableTargets(targets: Target[], machines: Machine[]): { offline: string[]; revoked: string[] } {
  const ids = new Set(targets.map(({ machineId }) => machineId));
  const targeted = machines.filter(({ id }) => ids.has(id));
  return {
    offline: targeted.filter(({ online, revoked }) => !online && !revoked).map(({ name }) => name),
    revoked: targeted.filter(({ revoked }) => revoked).map(({ name }) => name),
  };
}
