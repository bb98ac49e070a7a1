// What a worker may be shown of the past.
import type { Message, Worker } from '@nythronix/proto/chat';
import type { Execution } from '@nythronix/proto/exec';
import { matchesSelector, parseSelector } from '../common/labels.ts';

/** Whether every machine of a card, a command or a task's changes is within the worker's selector. Speech always is. */
export function isWithinSelector(worker: Worker, message: Partial<Message>): boolean {
  const wanted = parseSelector(worker.settings?.machineSelector ?? '');
  if (Object.keys(wanted).length === 0) return true;
  const { approval, execution, fleetRun, task } = message;
  // A skill call has no machine, and an older execution has no labels.
  const covers = ({ machineLabels, requester }: Execution): boolean =>
    Object.keys(machineLabels).length > 0 ? matchesSelector(machineLabels, wanted) : requester?.id === worker.id;
  if (execution) return covers(execution);
  if (approval?.skillCall) return approval.requester?.id === worker.id;
  if (approval) return approval.targets.every(({ labels }) => matchesSelector(labels, wanted));
  if (fleetRun) {
    const isOwn =
      fleetRun.requester?.id === worker.id && fleetRun.groups.every(({ sample }) => !sample || covers(sample));
    return isOwn || matchesSelector(parseSelector(fleetRun.selector), wanted);
  }
  return !task || task.workerId === worker.id;
}

/** The commands that an entry shows: its own, or one for each group of a fleet's results. */
export function executionsIn({ execution, fleetRun }: Message): Execution[] {
  return execution ? [execution] : (fleetRun?.groups.flatMap(({ sample }) => sample ?? []) ?? []);
}
