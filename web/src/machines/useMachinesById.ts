import type { Machine } from '@nythronix/proto/exec';
import { useQuery } from '@tanstack/react-query';
import { everyMachineQuery } from '../api/queries.ts';

type MachinesById = ReadonlyMap<string, Machine>;

const NONE: MachinesById = new Map();
/** Every card and step on a page shares one index of the fleet. */
const indexes = new WeakMap<Machine[], MachinesById>();

/** The machines as they are now. A record names a machine as it was, and that name can pass to another. */
export function useMachinesById(): MachinesById {
  const machines = useQuery({ ...everyMachineQuery, staleTime: 30_000 }).data;
  if (!machines) return NONE;
  const index = indexes.get(machines) ?? new Map(machines.map((machine) => [machine.id, machine]));
  indexes.set(machines, index);
  return index;
}
