import type { Target } from '@nythronix/proto/approval';
import type { Machine } from '@nythronix/proto/exec';

/** A card runs on machines by id, and a name can pass to another machine. These are its targets as they are named now. */
export function presentTargets(targets: Target[], machinesById: ReadonlyMap<string, Machine>): Target[] {
  return targets.map((target) => {
    const machine = machinesById.get(target.machineId);
    if (!machine) return target;
    const askedName = target.formerName || target.machineName;
    return { ...target, machineName: machine.name, formerName: askedName === machine.name ? '' : askedName };
  });
}
