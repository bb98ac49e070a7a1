import { invalid } from './errors.ts';

export type Labels = Record<string, string>;

const LABEL_PART = /^[\p{L}\p{N}][\p{L}\p{N}._/-]*$/u;

/** Labels ignore letter case and surrounding spaces. */
export function normalizeLabels(labels: Labels): Labels {
  return Object.fromEntries(Object.entries(labels).map(([key, value]) => [labelPart(key), labelPart(value)]));
}

/** Reads `role=web, env=prod`. Both `*` and a blank text give no conditions, which every machine meets. */
export function parseSelector(selector: string): Labels {
  if (selector.trim() === '*') return {};
  const wanted = new Map<string, string>();
  for (const condition of selector.split(',').filter((part) => part.trim() !== '')) {
    const [key, value, ...rest] = condition.split('=').map(labelPart);
    if (key === undefined || value === undefined || rest.length > 0) {
      throw invalid('label.invalid/pair', { typed: condition.trim() });
    }
    if ((wanted.get(key) ?? value) !== value) {
      throw invalid('label.invalid/two_values', { label: key });
    }
    wanted.set(key, value);
  }
  return Object.fromEntries(wanted);
}

export function matchesSelector(labels: Labels, wanted: Labels): boolean {
  return Object.entries(wanted).every(([key, value]) => labels[key] === value);
}

export function formatLabels(labels: Labels): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .sort()
    .join(',');
}

function labelPart(typed: string): string {
  const part = typed.trim().toLowerCase();
  if (LABEL_PART.test(part)) return part;
  throw invalid('label.invalid/characters', { typed: part });
}
