import { systemProgram } from './reads/judgeRead.ts';

/**
 * Names that a stored tuning may hold. Every statistics query is a read without them. What one still does: its client's
 * queries also run on a machine that does not confine reads, and `mysql` keeps the login in its option files.
 */
const CLIENTS = new Map([
  ['postgresql', 'psql'],
  ['mysql', 'mysql'],
]);

export const RULE_SET_NAMES = [...CLIENTS.keys()];

export function isInRuleSets(names: readonly string[], [program = '']: readonly string[]): boolean {
  return names.some((name) => CLIENTS.has(name) && CLIENTS.get(name) === systemProgram(program));
}
