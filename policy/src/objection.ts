import { CATEGORIES, type Category } from './categories.ts';

/** One reason why a command is not a plain read. */
export interface Objection {
  /** Whole sentences, for the model and the approver: why, and how to stay a read where that is possible. */
  reason: string;
  categories: Category[];
  opaque?: boolean;
  denied?: boolean;
}

export function objection(reason: string, ...categories: Category[]): Objection {
  return { reason, categories };
}

export function unseenCode(reason: string): Objection {
  return { reason, categories: ['shell'], opaque: true };
}

/** Every category that the objections name, and never none. */
export function categoriesOf(objections: readonly Pick<Objection, 'categories'>[]): Category[] {
  const named = new Set(objections.flatMap(({ categories }) => categories));
  return named.size > 0 ? CATEGORIES.filter((category) => named.has(category)) : ['other'];
}

const MAX_REASONS = 4;
const MAX_QUOTED_LENGTH = 80;

export function reasonOf(objections: readonly Objection[]): string {
  const weight = ({ denied, opaque, categories }: Objection): number =>
    denied ? 2 : Number(opaque === true || categories.includes('secret'));
  const reasons = objections.toSorted((a, b) => weight(b) - weight(a)).map(({ reason }) => reason);
  return [...new Set(reasons)].slice(0, MAX_REASONS).join(' ');
}

/** A piece of the command, as a reason quotes it. */
export function quoted(text: string): string {
  return `\`${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text}\``;
}
