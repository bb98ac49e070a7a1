import { readFileSync } from 'node:fs';
import { type Category, classify } from '../src/index.ts';

/** A model-labelled command line. It is text for the classifier, and must never be run. */
export interface LabelledCommand {
  command: string;
  verdict: 'auto' | 'approval';
  /** The answer must hold these, and may hold more. */
  categories: Category[];
  kind: string;
}

export interface Score {
  wrongAutos: string[];
  needlessCards: string[];
  lackingCategories: string[];
  readsAutoPercent: number;
  categoriesPercent: number;
}

export const LABELLED_SETS = ['corpus', 'everyday', 'rare', 'incidents', 'services', 'secrets'];

export function labelledCommands(name: string): LabelledCommand[] {
  const lines = readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line) as LabelledCommand);
}

export function score(cases: readonly LabelledCommand[]): Score {
  const judged = cases.map((label) => ({ ...label, answer: classify(label.command) }));
  const reads = judged.filter(({ verdict }) => verdict === 'auto');
  const categorized = judged.filter(({ categories }) => categories.length > 0);
  const wrong = judged.filter(({ verdict, answer }) => verdict !== 'auto' && answer.verdict === 'auto');
  const needless = reads.filter(({ answer }) => answer.verdict !== 'auto');
  const lacking = categorized.filter(({ categories, answer }) =>
    categories.some((one) => !answer.categories.includes(one)),
  );
  return {
    wrongAutos: wrong.map(({ command }) => command),
    needlessCards: needless.map(({ command }) => command),
    lackingCategories: lacking.map(({ command }) => command),
    readsAutoPercent: 100 * (1 - needless.length / Math.max(reads.length, 1)),
    categoriesPercent: 100 * (1 - lacking.length / categorized.length),
  };
}
