import { list } from '../list.ts';
import type { Usage } from './rule.ts';

export interface Option {
  names: string[];
  value: 'none' | 'optional' | 'text' | 'any' | 'file';
  effect: (typeof EFFECTS)[number];
}

export type OptionTable = ReadonlyMap<string, Option>;

const EFFECTS = ['options', 'writes', 'runs', 'reveals'] as const;
const VALUE_SUFFIXES: Record<string, Option['value']> = {
  '': 'none',
  '[=]': 'optional',
  '=': 'text',
  '=ANY': 'any',
  '=FILE': 'file',
};

const tables = new WeakMap<Usage, OptionTable>();

/** A usage's options by each of their names. Built on first use, so that loading the rules costs nothing. */
export function optionTable(usage: Usage): OptionTable {
  let table = tables.get(usage);
  if (!table) {
    const options = EFFECTS.flatMap((effect) => list(usage[effect]).map((entry) => toOption(entry, effect)));
    table = new Map(options.flatMap((option) => option.names.map((name) => [name, option])));
    tables.set(usage, table);
  }
  return table;
}

function toOption(entry: string, effect: Option['effect']): Option {
  const [, names = '', suffix = ''] = /^(-[^=[]+)(.*)$/.exec(entry) ?? [];
  const value = VALUE_SUFFIXES[suffix];
  if (!names || !value) throw new Error(`A rule has a malformed option: ${entry}`);
  return { names: names.split(','), value, effect };
}
