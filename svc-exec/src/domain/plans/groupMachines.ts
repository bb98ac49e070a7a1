import { invalid, NyxError, phraseOf } from '@nythronix/kit/common/errors';
import { describeEdit } from '@nythronix/policy/fileEdit';
import { type Approval, DiffGroup, PlanVariant, type StepCommand } from '@nythronix/proto/approval';

/** A card is stored again at each revision, and must fit a message. */
const MAX_VARIANT_BYTES = 1024 * 1024;

/** What a plan would run on one machine, or why it cannot. */
export interface MachineSteps {
  machine: { id: string; name: string };
  steps: StepCommand[] | NyxError;
}

/** Machines with the same commands share a variant, and those with the same diffs a group. It throws if none is left. */
export function groupMachines(all: MachineSteps[]): Pick<Approval, 'variants' | 'diffGroups'> {
  const variants = new Map<string, PlanVariant>();
  const groups = new Map<string, DiffGroup>();
  const shownBySteps = new Map<string, DiffGroup>();
  for (const { machine, steps } of all) {
    const key = steps instanceof NyxError ? steps.message : JSON.stringify(steps);
    const shown = kept(shownBySteps, key, () => shownOf(steps));
    kept(groups, JSON.stringify(shown), () => ({ ...shown, machineNames: [] })).machineNames.push(machine.name);
    if (!(steps instanceof NyxError))
      kept(variants, key, () => ({ machineIds: [], steps })).machineIds.push(machine.id);
  }
  if (variants.size === 0) throw all[0]?.steps;
  const bytes = [...variants.values()].reduce((sum, variant) => sum + PlanVariant.encode(variant).finish().length, 0);
  if (bytes > MAX_VARIANT_BYTES) throw invalid('plan.invalid/too_varied');
  const diffGroups = [...groups.values()].sort((a, b) => a.machineNames.length - b.machineNames.length);
  const hasNothingToShow = diffGroups.length === 1 && diffGroups[0]!.diffs.length === 0;
  return { variants: [...variants.values()], diffGroups: hasNothingToShow ? [] : diffGroups };
}

/** Each diff is derived from the very text that will run. */
function shownOf(steps: MachineSteps['steps']): DiffGroup {
  if (steps instanceof NyxError) return DiffGroup.create({ problem: phraseOf(steps) });
  return DiffGroup.create({
    diffs: steps.flatMap(({ command }, index) => {
      const edit = describeEdit(command);
      return edit ? [{ step: index + 1, ...edit }] : [];
    }),
    skippedSteps: steps.flatMap(({ command }, index) => (command ? [] : [index + 1])),
  });
}

function kept<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key)!;
}
