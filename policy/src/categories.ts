import { PhrasedError } from './phrase.ts';
import { reason } from './reasons.ts';

export const CATEGORIES = [
  'secret',
  'user',
  'package',
  'network',
  'db',
  'service',
  'filesystem',
  'shell',
  'other',
] as const;

export type Category = (typeof CATEGORIES)[number];

const GRANTABLE = [...CATEGORIES, '*'] as const;

/** Accepts categories as people type them, such as `DB, network`, and returns each once, in the order typed. */
export function parseCategories(typed: readonly string[]): (Category | '*')[] {
  const names = typed.flatMap((entry) => entry.split(/[\s,;]+/)).filter(Boolean);
  const categories = names.map((name) => {
    const category = GRANTABLE.find((known) => known === name.toLowerCase());
    if (!category) throw new PhrasedError(reason('policy.not_category', { name, valid: GRANTABLE.join(', ') }));
    return category;
  });
  return [...new Set(categories)];
}

/** The needed categories that a person may not approve. An owner, an empty list and `*` each cover all of them. */
export function missingCategories(
  holder: { isOwner: boolean; categories: readonly string[] },
  needed: readonly string[],
): string[] {
  if (holder.isOwner || holder.categories.length === 0 || holder.categories.includes('*')) return [];
  return needed.filter((category) => !holder.categories.includes(category));
}
