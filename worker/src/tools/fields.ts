import { z } from 'zod';

export const machineField = z.string().trim().min(1);
export const reasonField = z.string().trim().min(1).describe('Why, in one sentence, for the people in the channel.');

// Models often quote their numbers and booleans.
export const seconds = z.coerce.number().int().min(0).max(86_400);
export const flag = z.preprocess(
  (value) => (value === 'true' || value === 'false' ? value === 'true' : value),
  z.boolean(),
);

/** A tool's `machine` is a name, or a selector. */
export function targetOf(machine: string): { machine: string } | { selector: string } {
  return /[=*]/.test(machine) ? { selector: machine } : { machine };
}
