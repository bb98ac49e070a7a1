import { CATEGORIES, type Category } from './categories.ts';
import type { Phrase } from './phrase.ts';
import { reason as reasonFor } from './reasons.ts';

/** One reason why a command is not a plain read. */
export interface Objection {
  /** Whole sentences, for the model and the approver: why, and how to stay a read where that is possible. */
  reason: Phrase;
  categories: Category[];
  opaque?: boolean;
  denied?: boolean;
  /** An organization's read rule does not lift it. */
  overridesRules?: boolean;
  /** The host or URL prefix that would lift it, if it were known. */
  unknownTarget?: string;
}

export function objection(reason: Phrase, ...categories: Category[]): Objection {
  return { reason, categories };
}

export function unseenCode(reason: Phrase): Objection {
  return { reason, categories: ['shell'], opaque: true };
}

/** Every category that the objections name, and never none. */
export function categoriesOf(objections: readonly Pick<Objection, 'categories'>[]): Category[] {
  const named = new Set(objections.flatMap(({ categories }) => categories));
  return named.size > 0 ? CATEGORIES.filter((category) => named.has(category)) : ['other'];
}

export interface Explained {
  /** In English. */
  reason: string;
  reasonPhrase: Phrase;
}

const MAX_REASONS = 4;
const MAX_QUOTED_LENGTH = 80;

/** The weightiest objections, each said once. */
export function explain(objections: readonly Objection[]): Explained {
  const weight = ({ denied, opaque, categories }: Objection): number =>
    denied ? 2 : Number(opaque === true || categories.includes('secret'));
  const sorted = objections.toSorted((a, b) => weight(b) - weight(a));
  const each = [...new Map(sorted.map((one) => [one.reason.text, one.reason])).values()].slice(0, MAX_REASONS);
  return explained(each.length === 1 && each[0] ? each[0] : reasonFor('policy.reasons', { each }));
}

export function explained(reasonPhrase: Phrase): Explained {
  return { reason: reasonPhrase.text, reasonPhrase };
}

/** A piece of the command, as a reason quotes it. */
export function quoted(text: string): string {
  return `\`${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text}\``;
}
